"""The mismatch that a configuration would have once it is built."""

from collections.abc import Iterator

from crtcheck._model.abi import Flavor, Runtime
from crtcheck._model.facts import ConfigurationFacts
from crtcheck._model.project import OtherLibrary, Setup, Way
from crtcheck._model.report import Fix
from crtcheck._rules.crt_mismatch.among_objects import DEBUG_MACRO_EFFECT, DROP_THE_MACRO, KEEP_THE_MACRO
from crtcheck._rules.rule import Problem
from crtcheck._rules.shared import project
from crtcheck._rules.shared.repointing import ways_out

_OUTCOME = "It links without complaint, and then crashes: the two lay out std::string and containers differently."


def check(facts: ConfigurationFacts) -> Iterator[Problem]:
    setup = facts.setup
    libtorch = setup.linked.libtorch
    configuration = setup.configuration
    runtime = configuration.abi.runtime
    if not (runtime and runtime.flavor) or setup.is_for_another_machine:
        return
    if runtime.is_half_debug:
        yield project.problem(
            setup,
            message=f"has the Release runtime ({runtime.name}), but _DEBUG is still defined",
            details=[DEBUG_MACRO_EFFECT, "The linker stops with LNK2019 for _CrtDbgReport."],
            fixes=[KEEP_THE_MACRO if libtorch and libtorch.flavor is Flavor.DEBUG else DROP_THE_MACRO],
            pointer=project.at(configuration.macro_place, "defines _DEBUG"),
        )
        return
    if setup.wrong_flavor:
        yield _with_libtorch(facts, runtime)
    for library in setup.other_libraries:
        is_refused = library.is_static and library.runtime.name != runtime.name
        if is_refused or library.runtime.flavor is not runtime.flavor:
            yield project.about_a_library(_with_another_library(setup, runtime, library), library.path)


def _with_libtorch(facts: ConfigurationFacts, runtime: Runtime) -> Problem:
    setup = facts.setup
    wrong = setup.wrong_flavor
    configuration = setup.configuration
    use = wrong[0]
    build = f"is a {runtime.flavor.label if runtime.flavor else ''} build"
    if use.libtorch and use.libtorch.flavor:
        verb = f"its {use.step.program} step brings" if use.step else f"it {use.way.value}"
        message = f"{build}, but {verb} the {use.libtorch.label}"
    else:
        message = f"{build}, but it {use.way.value} the same LibTorch as {setup.shared_with[use].name}"
    details = [f"{configuration.full_name} compiles with {runtime.name}", f"LibTorch: {use.folder or use.root.shown}"]
    if not (use.libtorch and use.libtorch.flavor):
        details.append("One folder cannot serve both: Debug and Release LibTorch are separate downloads.")
    details.append(_OUTCOME)
    at_run_time = setup.first(Way.COPIES) or setup.first(Way.DEBUGS)
    doubt = use.doubt
    if at_run_time and at_run_time not in wrong:
        doubt = doubt or "it gets its DLLs from another folder, and import libraries are alike in both flavors"
    return project.problem(
        setup,
        message=message,
        details=details,
        fixes=ways_out(setup, facts.cure, wrong, use.libtorch),
        pointer=project.pointer_to(setup, use),
        doubt=doubt,
    )


def _with_another_library(setup: Setup, runtime: Runtime, library: OtherLibrary) -> Problem:
    name = library.path.name
    if library.twin:
        fix = Fix(f"link {library.twin.with_suffix('.lib').name} in place of {name} in this configuration")
    else:
        fix = Fix(f"link a build of {name} with {runtime.name} in this configuration")
    return project.problem(
        setup,
        message=f"is built with {runtime.name}, but it links {name}, which is built with {library.runtime.name}",
        details=[f"found at {library.path}", "The linker stops with LNK2038." if library.is_static else _OUTCOME],
        fixes=[fix],
        pointer=project.at(library.place, f"names {name}"),
        doubt="" if library.is_static else "the program may call nothing in it that passes a container",
    )
