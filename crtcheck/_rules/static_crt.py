from collections.abc import Iterator
from dataclasses import replace

from crtcheck._model.abi import Flavor
from crtcheck._model.facts import ConfigurationFacts, Facts
from crtcheck._model.project import Setup
from crtcheck._model.report import Fix, Severity
from crtcheck._rules.rule import Pointer, Problem, Rule
from crtcheck._rules.shared import crossings, project
from crtcheck._rules.shared.wording import loaded_from

_EFFECT = "Each side has its own runtime, so they do not share locales, FILEs or errno."


def _check(facts: Facts) -> Iterator[Problem]:
    differing = []
    for crossing in facts.crossings:
        if crossing.ours.abi == crossing.theirs.abi and crossing.ours.static != crossing.theirs.static:
            differing.append(crossing)
    for group in crossings.by_provider(differing):
        lead = group[0]
        sides = crossings.sides(group)
        provider = crossings.provider_name(facts, group)
        static, wanted = (lead.importer, lead.theirs) if lead.ours.static else (lead.provider, lead.ours)
        yield Problem(
            severity=Severity.WARNING,
            message=f"{lead.importer.name} is built with {lead.ours.name}, but {provider} with {lead.theirs.name}",
            files=[module.path for module in sides],
            details=[*loaded_from(facts, *sides), _EFFECT],
            pointer=_pointer(facts.setup) if facts.setup and static is facts.graph.root else None,
            fixes=[Fix(f"build {static.name} with {wanted.name} (C/C++ > Code Generation > Runtime Library)")],
            table=crossings.comparison(facts, sides),
            separate=crossings.other_libraries(group),
        )


def _check_configuration(facts: ConfigurationFacts) -> Iterator[Problem]:
    setup = facts.setup
    runtime = setup.configuration.abi.runtime
    if not (runtime and runtime.static) or setup.needs_another_libtorch:
        return
    wanted, library = "/MD", "MultiThreadedDLL"
    if runtime.flavor is Flavor.DEBUG:
        wanted, library = "/MDd", "MultiThreadedDebugDLL"
    pointer = _pointer(setup)
    fix = Fix(f"build it with {wanted}")
    if pointer and pointer.place.name == "RuntimeLibrary" and not pointer.place.condition:
        fix = Fix("change that line to:", snippet=f"<RuntimeLibrary>{library}</RuntimeLibrary>")
    message = f"is built with {runtime.name}, but LibTorch with {wanted}"
    found = project.problem(setup, message=message, details=[_EFFECT], fixes=[fix], pointer=pointer)
    yield replace(found, severity=Severity.WARNING, doubt="")


def _pointer(setup: Setup) -> Pointer | None:
    return project.at(setup.configuration.runtime_place, "chooses the static runtime")


RULE = Rule(
    name="static-crt",
    check=_check,
    check_configuration=_check_configuration,
    summary="A /MT module and a /MD module call each other's C++ functions",
    description="The two share layouts and the heap, but not locales, FILEs or errno. A warning: such programs mostly "
    "run.",
    near_miss="C interfaces; an image with no runtime at all.",
    remedy="Build with /MD, as LibTorch is.",
)
