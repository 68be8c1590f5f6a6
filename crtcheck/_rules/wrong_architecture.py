from collections.abc import Iterator

from crtcheck._libtorch import advice, names
from crtcheck._model.facts import ConfigurationFacts, Facts
from crtcheck._model.graph import Edge, Module, Origin
from crtcheck._model.report import Fix, Severity
from crtcheck._rules.rule import Problem, Rule, grouped, severity
from crtcheck._rules.shared import cure, project
from crtcheck._rules.shared.repointing import repointing
from crtcheck._rules.shared.wording import chains, listed, named


def _check(facts: Facts) -> Iterator[Problem]:
    yield from _among_inputs(facts)
    yield from _against_the_host(facts)
    edges = [edge for edge in facts.graph.edges if edge.failed and edge.rejected]
    for group in grouped(edges, lambda edge: edge.rejected[0].folder.path).values():
        readable = [edge for edge in group if edge.rejected[0].module]
        if readable and (other := readable[0].rejected[0].module):
            yield _no_copy_fits(facts, readable, other)


def _among_inputs(facts: Facts) -> Iterator[Problem]:
    inputs = facts.graph.inputs
    machines = [module.binary.machine for module in inputs if module.binary.machine != "any"]
    odd = [module for module in inputs if machines and not module.binary.runs_on(machines[0])]
    libtorch = facts.libtorch
    links_libtorch = facts.scenario.is_link and facts.needs is not None and bool(facts.needs.users)
    if links_libtorch and machines and libtorch and libtorch.machine != machines[0]:
        is_guessed = facts.scenario.libtorch is not None and bool(facts.scenario.libtorch.doubt)
        yield Problem(
            severity=Severity.ERROR,
            doubt="nothing proves that this LibTorch is the one that is linked" if is_guessed else "",
            message=f"{inputs[0].name} is built for {machines[0]}, but the {libtorch.label} for {libtorch.machine}",
            files=[inputs[0].path, libtorch.folder],
            details=[facts.scenario.words.mixed_machines],
            fixes=_libtorch_for(facts, machines[0]),
        )
    elif odd:
        yield Problem(
            severity=Severity.ERROR,
            message=f"{inputs[0].name} is built for {machines[0]}, but {named(odd)} for {odd[0].binary.machine}",
            files=[module.path for module in (inputs[0], *odd)],
            details=[facts.scenario.words.mixed_machines],
            fixes=[Fix(f"get or build {named(odd)} for {machines[0]}")],
        )


def _against_the_host(facts: Facts) -> Iterator[Problem]:
    scenario = facts.scenario
    plug_in = scenario.root
    host = scenario.host.root if scenario.host else plug_in
    if not plug_in.runs_on(host.machine):
        words = scenario.words
        yield Problem(
            severity=Severity.ERROR,
            doubt=f"only --host says for sure that {host.name} loads it" if scenario.has_unknown_host else "",
            message=f"{host.name} is built for {host.machine}, but its plug-in {plug_in.name} for {plug_in.machine}",
            files=[plug_in.path, host.path],
            details=[words.other_width if "x86" in (host.machine, plug_in.machine) else words.other_machine],
            fixes=[Fix(f"use a {host.name} for {plug_in.machine}"), Fix(f"build {plug_in.name} for {host.machine}")],
        )


def _check_configuration(facts: ConfigurationFacts) -> Iterator[Problem]:
    setup = facts.setup
    if not setup.is_for_another_machine:
        return
    configuration = setup.configuration
    linked = setup.linked
    theirs = linked.libtorch.machine if linked.libtorch else "x64"
    if configuration.machine == "x86" and configuration.cmake:
        how = "in a new build folder, with -A x64 or from the x64 Native Tools prompt"
        fixes = [Fix(f"configure it for x64 {how}: there is no 32-bit LibTorch")]
    elif configuration.machine == "x86":
        fixes = [advice.build_for_x64("it only"), Fix("remove this configuration, or LibTorch from it")]
    else:
        fixes = repointing(setup, facts.cure, [linked])
    yield project.problem(
        setup,
        message=f"is built for {configuration.machine}, but it links a LibTorch for {theirs}",
        details=[f"LibTorch: {linked.folder or linked.root.shown}", "The linker stops with LNK1112 or LNK4272."],
        fixes=fixes,
        pointer=project.at(linked.place, f"applies to {configuration.full_name} too"),
        doubt=linked.doubt,
    )


def _libtorch_for(facts: Facts, machine: str) -> list[Fix]:
    if machine == "x86":
        return [advice.build_for_x64(facts.graph.root.name)]
    return cure.offer(facts)


def _no_copy_fits(facts: Facts, edges: list[Edge], other: Module) -> Problem:
    root = facts.graph.root
    ours, theirs = root.binary.machine, other.binary.machine
    wanted = listed(edge.name for edge in edges)
    delayed = all(edge.delayed for edge in edges)
    is_by_chance = other.folder.doubt or (other.folder.origin is Origin.PATH and not facts.scenario.search_is_known)
    words = facts.scenario.words
    failure = words.other_width if "x86" in (ours, theirs) else words.other_machine
    if any(names.is_library(edge.name) for edge in edges):
        fixes = _libtorch_for(facts, ours)
    else:
        fixes = [Fix(f"get or build {wanted} for {ours}"), Fix(f"build {root.name} for {theirs}")]
    return Problem(
        severity=severity(not delayed, edges[0].importer),
        doubt="the right one may come from a folder that is not known here" if is_by_chance else "",
        message=f"{root.name} is built for {ours}, but {wanted} for {theirs}",
        files=[root.path, *(copy.path for edge in edges for copy in edge.rejected)],
        details=[
            f"found in {other.folder}, and no copy for {ours} follows",
            *chains(edges),
            words.delayed if delayed else failure,
        ],
        fixes=fixes,
        separate=[edge.name for edge in edges if not names.is_library(edge.name)],
    )


RULE = Rule(
    name="wrong-architecture",
    check=_check,
    check_configuration=_check_configuration,
    summary="A library is built for another processor",
    description="Every copy of a needed library is for another machine, or the inputs of a link differ in theirs, "
    "or a plug-in and its host, or a configuration and its LibTorch. An error, or a warning if it is delay-loaded.",
    near_miss="A right copy later in the search; ARM64EC and ARM64X files; .NET's AnyCPU.",
    remedy="Build everything for one machine. There is no 32-bit LibTorch.",
)
