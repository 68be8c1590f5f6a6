"""What a program needs on a clean PC, and does not have with it."""

from collections.abc import Iterator
from pathlib import Path

from crtcheck._abi.runtime_dlls import runtime_dll
from crtcheck._libtorch import late_loads
from crtcheck._model.abi import Flavor
from crtcheck._model.facts import Facts
from crtcheck._model.graph import Module
from crtcheck._model.report import Fix, Severity
from crtcheck._model.scenario import Scenario
from crtcheck._rules.rule import Problem, grouped, unique
from crtcheck._rules.shared import redistributable
from crtcheck._rules.shared.wording import counted, listed, quoted, unpacking


def check(facts: Facts) -> Iterator[Problem]:
    elsewhere = [module for module in facts.graph.modules if not module.folder.is_searched]
    notes = list(_redistributable(facts))
    if elsewhere:
        yield _to_copy(facts, elsewhere, notes)
    yield from notes


def _to_copy(facts: Facts, modules: list[Module], notes: list[Problem]) -> Problem:
    """It repeats the notes, which only a clean report shows as text."""
    scenario = facts.scenario
    program = scenario.host.root if scenario.host else scenario.root
    paths = unique(path for module in modules for path in _with_its_parts(module))
    details = []
    for folder, group in grouped(paths, lambda path: path.parent).items():
        details.append(f"{listed((path.name for path in group), most=len(group))}: now in {folder}")
    details += [f"Besides, {note.message}." for note in notes]
    destination = quoted(str(program.path.parent))
    commands = [scenario.words.copy.format(file=quoted(str(path)), folder=destination) for path in paths]
    steps = unpacking(*(module.folder for module in modules)) + "copy"
    return Problem(
        severity=Severity.ERROR,
        doubt=_doubt(scenario, modules),
        message=f"on a clean PC {scenario.root.name} lacks {counted(len(paths), 'file')}, such as {paths[0].name}",
        files=paths,
        details=details,
        fixes=[Fix(f"{steps} them beside {program.name}{scenario.words.after_copying}:", snippet="\n".join(commands))],
    )


def _doubt(scenario: Scenario, modules: list[Module]) -> str:
    if all(module.delayed and not late_loads.is_mkls(module.name) for module in modules):
        return "it starts without them, and fails when it first needs one"
    return "" if scenario.search_is_known else scenario.why_unsure


def _with_its_parts(module: Module) -> list[Path]:
    """A library, and those beside it that it may load by name on some machine."""
    if not late_loads.entry_for(module.name):
        return [module.path]
    spellings = (names[0] for names in module.folder.names.values())
    parts = sorted(name for name in spellings if late_loads.is_part_of(module.name, name))
    return [module.path, *(module.folder.path / name for name in parts)]


def _redistributable(facts: Facts) -> Iterator[Problem]:
    """Windows has the C runtime of Visual Studio 2015 and later, but not the C++ one."""
    edges = []
    for edge in facts.graph.edges:
        dll = runtime_dll(edge.name)
        if edge.supplied and dll and dll.family != "ucrt" and dll.flavor is Flavor.RELEASE:
            edges.append((dll.generation, edge))
    for generation, group in grouped(edges, lambda pair: pair[0]).items():
        toolset = max(edge.importer.binary.linker for _, edge in group)
        version = f", version {toolset[0]}.{toolset[1]:02} or newer" if toolset > (14, 0) else ""
        package = f"{redistributable.name(generation)} ({facts.scenario.machine}{version})"
        libraries = unique(edge.name.lower() for _, edge in group)
        yield Problem(
            severity=Severity.NOTE,
            message=f"it needs {package}",
            files=libraries,
            details=[f"for {listed(libraries, most=len(libraries))}"],
            fixes=[Fix("have your installer run it, or ship those DLLs beside the program", redistributable.URL)],
        )
