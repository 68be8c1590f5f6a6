"""Modules that exchange C++ objects across different runtimes: Debug and Release, or two major Visual Studios."""

from collections.abc import Iterator

from crtcheck._abi import level
from crtcheck._abi.runtime_dlls import visual_studio
from crtcheck._libtorch import advice
from crtcheck._model.facts import Flavor, Runtime
from crtcheck._model.graph import Graph, Module, Origin, Role
from crtcheck._model.report import Fix, Severity
from crtcheck._rules import link
from crtcheck._rules.crossings import (
    Crossing,
    comparison,
    consequence,
    crossings,
    growing_examples,
    provider_name,
    sides,
)
from crtcheck._rules.libtorch import has_mixed_flavors
from crtcheck._rules.placement import better_copy, installing
from crtcheck._rules.problem import Problem, grouped, severity
from crtcheck._rules.wording import chain, listed, loaded_from


def crt_mismatch(graph: Graph) -> Iterator[Problem]:
    yield from link.runtime_conflicts(graph)
    found = [c for c in crossings(graph) if c.ours.abi != c.theirs.abi]
    if has_mixed_flavors(graph):
        found = [crossing for crossing in found if not crossing.into_libtorch]
    wanted = graph.root.runtime

    def odd_side(crossing: Crossing) -> Module:
        return crossing.importer if wanted and crossing.theirs.abi == wanted.abi else crossing.provider

    def cause(crossing: Crossing) -> object:
        odd = odd_side(crossing)
        return odd.role is Role.LIBTORCH or (odd.path.parent, odd.runtime and odd.runtime.abi)

    for group in grouped(found, cause).values():
        yield _mismatch(graph, group, list(dict.fromkeys(map(odd_side, group))))
    yield from _debugger_differs(graph)


def _mismatch(graph: Graph, group: list[Crossing], odd: list[Module]) -> Problem:
    lead = group[0]
    provider = provider_name(graph, [crossing for crossing in group if crossing.theirs.abi == lead.theirs.abi])
    if lead.ours.generation != lead.theirs.generation:
        ours, theirs = visual_studio(lead.ours.generation), visual_studio(lead.theirs.generation)
        message = f"{lead.importer.name} is built with {ours}, but {provider} with {theirs}"
    else:
        origin, verb = lead.provider.folder.origin, "loads" if lead.importer.binary.is_image else "links to"
        verb = "seems to use" if origin.is_guess else "was linked with" if origin.is_hint else verb
        provider = provider if lead.into_libtorch and graph.libtorch else f"the {_kind(lead.provider)} {provider}"
        message = f"{lead.importer.name} is a {_kind(lead.importer)} build, but it {verb} {provider}"
    is_fatal = any(crossing.into_libtorch for crossing in group) or bool(growing_examples(group))
    details = loaded_from(graph, *sides(group))
    if lead.importer.parent:
        details.append(chain(lead.importer, lead.provider.name))
    return Problem(
        severity(is_fatal and lead.ours.observed and lead.theirs.observed, lead.provider),
        message,
        [module.path for module in sides(group)],
        [*details, *consequence(group)],
        _fixes(graph, group, odd),
        comparison(sides(group)),
        [module.name for module in odd if module.role is not Role.LIBTORCH],
    )


def _fixes(graph: Graph, group: list[Crossing], odd: list[Module]) -> list[Fix]:
    lead, libtorch = group[0], graph.libtorch
    into = {crossing.provider: crossing for crossing in group if crossing.provider in odd}
    fixes = better_copy(into, lambda copy, winner: into[winner].would_fit(copy))
    follow = Fix(f"build {lead.importer.name} {_setting(lead.theirs, lead.ours)}")
    if graph.expects_release and lead.theirs.flavor is Flavor.RELEASE:
        return [follow]
    if lead.provider not in odd or (graph.is_extension and lead.theirs.flavor is Flavor.RELEASE):
        return [*fixes, follow]
    if not (lead.into_libtorch and libtorch):
        names = listed(module.name for module in odd)
        return [*fixes, Fix(f"get or build {names} {_setting(lead.ours, lead.theirs)}, and link to that"), follow]
    if lead.ours.generation != lead.theirs.generation:
        return [follow]
    wanted = libtorch._replace(flavor=lead.ours.flavor)
    if advice.aborts_in_debug(wanted):
        fixes = []
    then, seen = installing(lead.provider), lead.importer.level
    if seen and not level.has_default_layout(seen, lead.ours):
        then = f"stop overriding _ITERATOR_DEBUG_LEVEL, {then}"
    fixes += advice.download(wanted, then)
    is_covered = any(advice.USE_RELEASE_RUNTIME in fix.text for fix in fixes)
    return fixes if is_covered or advice.aborts_in_debug(libtorch) else [*fixes, follow]


def _debugger_differs(graph: Graph) -> Iterator[Problem]:
    """People keep one flavor on PATH and give the other to the debugger."""
    shell = [folder for folder in graph.folders if folder.origin is Origin.PATH]
    pairs = []
    for module in dict.fromkeys(crossing.provider for crossing in crossings(graph)):
        if module.folder.origin is Origin.DEBUGGER:
            first = next((folder.path for folder in shell if module.name.lower() in folder.names), None)
            copy = next((copy for copy in module.shadowed if copy.folder.path == first), None)
            if copy and copy.module and copy.module.flavor not in (None, module.flavor):
                pairs.append((module, copy.module))
    if pairs:
        module, other = pairs[0]
        right = module if module.flavor is graph.root.flavor else other
        yield Problem(
            Severity.WARNING,
            f"{graph.root.name} loads the {_kind(module)} {module.name} under the debugger, "
            f"but the {_kind(other)} one from a shell",
            [graph.root.path, *(side.path for pair in pairs for side in pair)],
            [f"debugger: {module.folder}", f"shell: {other.folder}"],
            [Fix(f"copy the DLLs from {right.folder.path} beside the program, where they win either way")],
        )


def _kind(module: Module) -> str:
    return module.flavor.label if module.flavor else ""


def _setting(wanted: Runtime, actual: Runtime) -> str:
    flavor = "as Debug (/MDd)" if wanted.flavor is Flavor.DEBUG else "as Release or RelWithDebInfo (/MD)"
    return flavor if wanted.generation == actual.generation else f"with {visual_studio(wanted.generation)}, {flavor}"
