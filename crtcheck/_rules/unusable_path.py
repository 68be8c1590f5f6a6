from collections.abc import Iterator

from crtcheck._model.facts import ConfigurationFacts, Facts
from crtcheck._model.graph import Folder, Origin
from crtcheck._model.project import Way
from crtcheck._model.report import Fix
from crtcheck._model.setting import Place
from crtcheck._rules.rule import Problem, Rule, grouped, severity
from crtcheck._rules.shared import project
from crtcheck._rules.shared.wording import named

_DOUBT = "Visual Studio may tidy the text before it starts the program"


def _check(facts: Facts) -> Iterator[Problem]:
    modules = [module for module in facts.graph.modules if module.folder.flaw and not module.folder.is_searched]
    for path, group in grouped(modules, lambda module: module.folder.path).items():
        folder = group[0].folder
        stops_start_up = facts.scenario.search_is_known and not all(module.delayed for module in group)
        is_shells = folder.origin is Origin.PATH
        yield Problem(
            severity=severity(stops_start_up, *group),
            doubt="" if is_shells else _DOUBT,
            message=f"{named(group, most=3)} cannot be found, because the entry {path} {folder.reason} {folder.flaw}",
            files=[module.path for module in group],
            details=[f"found in {folder}", facts.scenario.words.no_library],
            fixes=[_fix(folder)],
            pointer=None if is_shells else project.at(folder.place or _debuggers_place(facts), "has that entry"),
        )


def _fix(folder: Folder) -> Fix:
    if folder.origin is Origin.PATH:
        return Fix(f"write that entry as {folder.path}, with a semicolon and nothing else on either side")
    return Fix("write it so, under Debugging > Environment:", snippet=f"PATH={folder.path};%PATH%")


def _debuggers_place(facts: Facts) -> Place | None:
    return facts.setup.configuration.debugger_environment.place if facts.setup else None


def _check_configuration(facts: ConfigurationFacts) -> Iterator[Problem]:
    setup = facts.setup
    folder = setup.flawed_folder
    if folder and not (setup.first(Way.COPIES) or setup.first(Way.DEBUGS)):
        yield project.problem(
            setup,
            message=f"will not find LibTorch's DLLs, because the entry {folder.path} {folder.reason} {folder.flaw}",
            details=[],
            fixes=[_fix(folder)],
            pointer=project.at(folder.place, "has that entry"),
            doubt=_DOUBT,
        )


RULE = Rule(
    name="unusable-path",
    check=_check,
    check_configuration=_check_configuration,
    summary="An entry of PATH that has a needed DLL cannot work as it is written",
    description="The entry is in quotes, has a blank before it, or runs into %PATH% without a semicolon. An error "
    "for a program and the shell's PATH. A warning for the debugger's PATH, a library or a delay-loaded DLL.",
    near_miss="Such an entry that has no needed DLL, or whose DLLs are found elsewhere too.",
    remedy="Write the folder without quotes and blanks, between semicolons.",
)
