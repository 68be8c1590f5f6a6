from collections.abc import Iterator

from crtcheck import _symbols
from crtcheck._model.facts import ConfigurationFacts, Facts, Mixture
from crtcheck._model.graph import Module, Origin
from crtcheck._model.project import Setup
from crtcheck._model.report import Fix
from crtcheck._rules.rule import Problem, Rule, severity, unique
from crtcheck._rules.shared import cmake_commands, cure, project
from crtcheck._rules.shared.crossings import comparison
from crtcheck._rules.shared.placement import would_serve
from crtcheck._rules.shared.wording import chain, counted, listed, loaded_from, named


def _check(facts: Facts) -> Iterator[Problem]:
    mixture = facts.mixture
    if not mixture:
        return
    modules = facts.graph.libtorch_modules
    flavors = [flavor.label for flavor in map(facts.flavor, mixture.flavored) if flavor]
    cause = f"mix {listed(flavors)} builds" if flavors else "come from different releases"
    has_levels = any(map(facts.level, mixture.flavored))
    yield Problem(
        severity=severity(True, *modules),
        message=f"the LibTorch libraries that would be loaded {cause}",
        files=[module.path for module in modules],
        details=[
            *loaded_from(facts, *modules),
            *cure.built_against(facts, *facts.graph.modules),
            *_consequence(facts, mixture),
        ],
        fixes=_fixes(facts),
        table=comparison(facts, mixture.flavored) if has_levels else (),
    )


def _check_configuration(facts: ConfigurationFacts) -> Iterator[Problem]:
    yield from _left_in_the_cache(facts.setup)
    yield from _of_another_release(facts.setup)


def _left_in_the_cache(setup: Setup) -> Iterator[Problem]:
    cmake = setup.configuration.cmake
    if not (cmake and cmake.left_over) or setup.needs_another_libtorch:
        return
    command = cmake_commands.following_torch_dir(setup.configuration, cmake)
    yield project.problem(
        setup,
        message="links another LibTorch than the one in Torch_DIR",
        details=[f"Torch_DIR: {cmake.torch_dir.text}", "CMake keeps the libraries that it has found once."],
        fixes=[Fix("give it those of Torch_DIR:", snippet=command)],
        pointer=project.at(cmake.left_over.place, f"leads to {cmake.left_over.text}"),
        doubt="only the built program can show which DLLs it gets",
    )


def _of_another_release(setup: Setup) -> Iterator[Problem]:
    """Headers or DLLs of another minor release than is linked. Those of the other flavor have their own finding."""
    linked = setup.linked
    for use in setup.uses[1:]:
        if not (linked.libtorch and use.libtorch) or use in setup.wrong_flavor:
            continue
        if None in (linked.libtorch.minor, use.libtorch.minor) or linked.libtorch.minor == use.libtorch.minor:
            continue
        yield project.problem(
            setup,
            message=f"links LibTorch {linked.libtorch.version}, but it {use.way.value} {use.libtorch.version}",
            details=["Names and classes change between releases: expect LNK2019, 0xC0000139 or a crash."],
            fixes=[Fix(f"point that setting at {linked.root.shown} too")],
            pointer=project.pointer_to(setup, use),
            doubt="only the built program can show whether it uses something that has changed",
        )


def _consequence(facts: Facts, mixture: Mixture) -> list[str]:
    if not mixture.unsatisfied:
        return [facts.scenario.words.layout_crash]
    importer, symbols = mixture.unsatisfied[0]
    lacking = []
    for edge in facts.graph.edges:
        if edge.importer is importer and edge.missing and edge.provider:
            lacking.append(edge.provider)
    return [
        f"{importer.name} misses {counted(len(symbols), 'symbol')} in {named(lacking) or 'the others'}, such as:",
        f"  {_symbols.readable(symbols[0])}",
        chain(importer),
        facts.scenario.words.no_symbol,
    ]


def _fixes(facts: Facts) -> list[Fix]:
    modules = facts.graph.libtorch_modules
    stale = _hiding_the_others_copies(modules)
    rest = [module for module in modules if module not in stale]
    if stale and rest and would_serve(facts, rest[0].folder.path):
        hiding = f"{named(stale)} from {stale[0].folder.path}"
        return [Fix(f"remove the stale {hiding}, so that all come from {rest[0].folder.path}")]
    flavor = facts.needs.flavor if facts.needs else None
    download = f"{flavor.label} LibTorch download" if flavor else "LibTorch download"
    folders = listed(module.folder.path for module in modules)
    any_one = Fix(f"take all of them from one {download}, in place of those in {folders}")
    if facts.cure and facts.cure.libtorch.release:
        return [*cure.offer(facts), any_one]
    return [any_one]


def _hiding_the_others_copies(modules: list[Module]) -> list[Module]:
    """Those that win over a copy in a folder from which others are loaded."""
    folders = unique(module.folder.path for module in modules)
    hiding = []
    for module in modules:
        if module.folder.origin is not Origin.SYSTEM and any(copy.folder.path in folders for copy in module.shadowed):
            hiding.append(module)
    return hiding


RULE = Rule(
    name="mixed-libtorch",
    check=_check,
    check_configuration=_check_configuration,
    summary="The LibTorch libraries come from different downloads",
    description="Some are Debug and some Release, or they do not satisfy each other's imports. The usual cause is a "
    "stale c10.dll beside the program. An error, which replaces the missing symbols and mismatches that "
    "it causes. In a project, a warning for headers or DLLs of another minor release than is linked, and "
    "for a CMake cache that keeps the libraries of an earlier Torch_DIR.",
    near_miss="Copies in different folders that fit each other.",
    remedy="Take all of them from one download.",
)
