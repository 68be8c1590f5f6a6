from collections.abc import Iterator
from dataclasses import replace

from crtcheck._abi import level
from crtcheck._abi.runtime_dlls import visual_studio
from crtcheck._libtorch import advice, faults
from crtcheck._model.abi import Flavor, Runtime
from crtcheck._model.facts import Crossing, Facts
from crtcheck._model.graph import Module, Origin
from crtcheck._model.libtorch import LibTorch
from crtcheck._model.report import Fix, Severity
from crtcheck._rules.rule import Problem, Rule, grouped, severity, unique
from crtcheck._rules.shared import crossings, directives
from crtcheck._rules.shared.placement import better_copy, installing
from crtcheck._rules.shared.wording import chain, loaded_from, named


def _check(facts: Facts) -> Iterator[Problem]:
    yield from _among_objects(facts)
    differing = [crossing for crossing in facts.crossings if crossing.ours.abi != crossing.theirs.abi]
    if facts.mixture and facts.mixture.flavored:
        differing = [crossing for crossing in differing if not crossing.provider.is_libtorch]
    for group in grouped(differing, lambda crossing: _cause(facts, crossing)).values():
        yield _mismatch(facts, group)
    yield from _debugger_differs(facts)


def _among_objects(facts: Facts) -> Iterator[Problem]:
    keys = directives.conflicting_keys(facts)
    causes = [key for key in keys if key != level.KEY]
    if causes:
        shown = keys if causes[0] in directives.RUNTIME_KEYS else causes
        yield directives.conflict(facts, causes[0], shown)


def _odd_side(facts: Facts, crossing: Crossing) -> Module:
    """The one that differs from the input."""
    wanted = facts.runtime(facts.graph.root)
    if wanted and crossing.theirs.abi == wanted.abi:
        return crossing.importer
    return crossing.provider


def _cause(facts: Facts, crossing: Crossing) -> object:
    """What is the same for crossings that share a mistake: LibTorch, or one folder's DLLs of one runtime."""
    odd = _odd_side(facts, crossing)
    runtime = crossing.ours if odd is crossing.importer else crossing.theirs
    return odd.is_libtorch or (odd.path.parent, runtime.abi)


def _mismatch(facts: Facts, group: list[Crossing]) -> Problem:
    lead = group[0]
    sides = crossings.sides(group)
    odd = unique(_odd_side(facts, crossing) for crossing in group)
    is_fatal = any(crossing.provider.is_libtorch for crossing in group) or bool(crossings.growing_examples(group))
    details = loaded_from(facts, *sides)
    if lead.importer.parent:
        details.append(chain(lead.importer, lead.provider.name))
    return Problem(
        severity=severity(is_fatal and lead.ours.observed and lead.theirs.observed, lead.provider),
        message=_message(facts, group),
        files=[module.path for module in sides],
        details=details + crossings.consequence(facts, group),
        fixes=_fixes(facts, group, odd),
        table=crossings.comparison(facts, sides),
        separate=[module.name for module in odd if not module.is_libtorch],
    )


def _message(facts: Facts, group: list[Crossing]) -> str:
    lead = group[0]
    alike = [crossing for crossing in group if crossing.theirs.abi == lead.theirs.abi]
    provider = crossings.provider_name(facts, alike)
    if lead.ours.generation != lead.theirs.generation:
        ours, theirs = visual_studio(lead.ours.generation), visual_studio(lead.theirs.generation)
        return f"{lead.importer.name} is built with {ours}, but {provider} with {theirs}"
    if not (lead.provider.is_libtorch and facts.libtorch):
        provider = f"the {_label(facts, lead.provider)} {provider}"
    return f"{lead.importer.name} is a {_label(facts, lead.importer)} build, but it {_verb(facts, lead)} {provider}"


def _verb(facts: Facts, crossing: Crossing) -> str:
    origin = crossing.provider.folder.origin
    if origin.is_guess:
        return "seems to use"
    if origin.is_hint:
        return "was linked with"
    return "loads" if crossing.importer.binary.is_image else facts.scenario.words.uses


def _fixes(facts: Facts, group: list[Crossing], odd: list[Module]) -> list[Fix]:
    lead = group[0]
    follow = Fix(f"build {lead.importer.name} {_setting(lead.theirs, lead.ours)}")
    provider_is_release = lead.theirs.flavor is Flavor.RELEASE
    if facts.scenario.expects_release and provider_is_release:
        return [follow]
    into = {crossing.provider: crossing for crossing in group if crossing.provider in odd}
    copies = better_copy(into, lambda copy, winner: crossings.would_fit(facts, into[winner], copy))
    if lead.provider not in odd or (facts.scenario.is_python and provider_is_release):
        return [*copies, follow]
    if not (lead.provider.is_libtorch and facts.libtorch):
        rebuild = Fix(f"get or build {named(odd)} {_setting(lead.ours, lead.theirs)}, and link to that")
        return [*copies, rebuild, follow]
    if lead.ours.generation != lead.theirs.generation:
        return [follow]
    return _other_libtorch(facts, facts.libtorch, lead, copies, follow)


def _other_libtorch(facts: Facts, libtorch: LibTorch, lead: Crossing, copies: list[Fix], follow: Fix) -> list[Fix]:
    wanted = replace(libtorch, flavor=lead.ours.flavor)
    then = installing(lead.provider)
    seen = facts.level(lead.importer)
    if seen and not level.has_default_layout(seen, lead.ours):
        then = f"stop overriding _ITERATOR_DEBUG_LEVEL, {then}"
    fixes = [] if faults.fault_of(wanted) is faults.ABORTS else list(copies)
    fixes += advice.download(wanted, then)
    if not advice.has_no_working_debug(wanted) and faults.fault_of(libtorch) is not faults.ABORTS:
        fixes.append(follow)
    return fixes


def _debugger_differs(facts: Facts) -> Iterator[Problem]:
    """People keep one flavor on PATH and give the other to the debugger."""
    pairs = []
    for module in unique(crossing.provider for crossing in facts.crossings):
        other = _shells_copy(facts, module) if module.folder.origin is Origin.DEBUGGER else None
        if other and facts.flavor(other) not in (None, facts.flavor(module)):
            pairs.append((module, other))
    if not pairs:
        return
    root = facts.graph.root
    module, other = pairs[0]
    right = module if facts.flavor(module) is facts.flavor(root) else other
    yield Problem(
        severity=Severity.WARNING,
        message=f"{root.name} loads the {_label(facts, module)} {module.name} under the debugger, "
        f"but the {_label(facts, other)} one from a shell",
        files=[root.path, *(side.path for pair in pairs for side in pair)],
        details=[f"debugger: {module.folder}", f"shell: {other.folder}"],
        fixes=[Fix(f"copy the DLLs from {right.folder.path} beside the program, where they win either way")],
    )


def _shells_copy(facts: Facts, module: Module) -> Module | None:
    for folder in facts.graph.folders:
        if folder.origin is Origin.PATH and module.name.lower() in folder.names:
            return next((copy.module for copy in module.shadowed if copy.folder.path == folder.path), None)
    return None


def _label(facts: Facts, module: Module) -> str:
    flavor = facts.flavor(module)
    return flavor.label if flavor else ""


def _setting(wanted: Runtime, actual: Runtime) -> str:
    flavor = "as Debug (/MDd)" if wanted.flavor is Flavor.DEBUG else "as Release or RelWithDebInfo (/MD)"
    if wanted.generation == actual.generation:
        return flavor
    return f"with {visual_studio(wanted.generation)}, {flavor}"


RULE = Rule(
    name="crt-mismatch",
    check=_check,
    summary="Debug meets Release, or two major Visual C++ runtimes meet",
    description="A Debug module calls C++ functions in a Release one or the other way round, or their runtimes differ "
    "in the major version (120 and 140). They lay out std::string and the containers differently, and "
    "the linker does not notice. An error if the library is LibTorch or one of those functions passes "
    "such a type, else a warning. Also a warning when the debugger's PATH leads to Debug and the shell's "
    "to Release, or the reverse. Among objects, an error for a conflict that the linker reports as "
    "LNK2038.",
    near_miss="C interfaces; RelWithDebInfo; a folder called Debug; a wrong copy that is not loaded.",
    remedy="Use Debug libraries for a Debug program, and Release ones for all others. _ITERATOR_DEBUG_LEVEL=0 "
    "under /MDd is no fix: it crashes.",
)
