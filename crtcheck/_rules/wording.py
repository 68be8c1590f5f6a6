"""The phrases that rules share."""

from collections.abc import Iterable
from typing import NamedTuple

from crtcheck._model.binary import Kind
from crtcheck._model.graph import Edge, Graph, Module
from crtcheck._rules.problem import grouped


class Failure(NamedTuple):
    """The error that the user has seen, or will."""

    program: str
    library: str
    linux: str

    def describe(self, graph: Graph, *, delayed: bool = False) -> str:
        if not graph.on_windows:
            return f'The loader says "{self.linux}".'
        if delayed:
            return "It is delay-loaded: the program starts, and fails with 0xC06D007E or 0xC06D007F at the first call."
        if graph.root.binary.kind is Kind.PROGRAM:
            return f"Windows refuses to start the program: {self.program}."
        return f"Loading fails with {self.library}{', which Python reports as DLL load failed' * graph.is_extension}."


NO_LIBRARY = Failure(
    '0xC0000135, "the code execution cannot proceed"', "WinError 126", "cannot open shared object file"
)
NO_SYMBOL = Failure('0xC0000139, "entry point not found"', "WinError 127", "undefined symbol")
NO_ORDINAL = NO_SYMBOL._replace(program='0xC0000138, "ordinal not found"')
BAD_IMAGE = Failure('"Bad Image", 0xC000012F or 0xC000007B', "WinError 193", "invalid ELF header")
OTHER_MACHINE = Failure('0xC000007B, "unable to start correctly"', "WinError 193", NO_LIBRARY.linux)
OTHER_WIDTH = OTHER_MACHINE._replace(linux="wrong ELF class")


def listed(items: Iterable[object], most: int = 4) -> str:
    words = list(dict.fromkeys(map(str, items)))
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def chain(importer: Module, *names: str) -> str:
    steps = [module.name for module in importer.ancestry()][::-1]
    if len(steps) > 6:
        steps[3:-2] = ["..."]
    return "chain: " + " -> ".join([*steps, listed(names)] if names else steps)


def chains(edges: Iterable[Edge]) -> list[str]:
    by_importer = grouped(edges, lambda edge: edge.importer)
    return [chain(importer, *(edge.name for edge in group)) for importer, group in by_importer.items()][:4]


def loaded_from(graph: Graph, *modules: Module) -> list[str]:
    by_folder = grouped((module for module in modules if module not in graph.inputs), lambda m: str(m.folder))
    lines = [f"{listed(module.name for module in group)}: from {folder}" for folder, group in by_folder.items()]
    if any(module.folder.origin.is_guess for module in modules):
        lines.append("Nothing proves that a copy found through a hint is the one in use.")
    if graph.linked_libtorch and set(modules) & set(graph.libtorch_modules):
        lines.append(
            f"{graph.root.name} was linked with the {graph.linked_libtorch.label} in {graph.linked_libtorch.folder}"
        )
    return lines
