"""What a rule yields, and the phrases that rules share."""

import collections
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from crtcheck._model.binary import Kind
from crtcheck._model.graph import Copy, Edge, Graph, Module, Origin
from crtcheck._model.report import Fix, Severity

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


class Problem(NamedTuple):
    """A finding, but for its rule and subject."""

    severity: Severity
    message: str
    files: Iterable[object]
    details: Sequence[str]
    fixes: Sequence[Fix]
    table: Sequence[tuple[str, ...]] = ()
    separate: Sequence[str] = ()  # the names of files that are each a fault of their own, and only share this report


def severity(is_proven: bool, *modules: Module | None) -> Severity:
    """An error needs proof, also that these modules are the ones in use."""
    is_guessed = any(link.folder.origin.is_guess for module in modules if module for link in module.ancestry())
    return Severity.ERROR if is_proven and not is_guessed else Severity.WARNING


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = collections.defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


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
        lines.append("Nothing proves that this is the copy in use, so this is a warning.")
    if graph.linked_libtorch and set(modules) & set(graph.libtorch_modules):
        lines.append(
            f"{graph.root.name} was linked with the {graph.linked_libtorch.label} in {graph.linked_libtorch.folder}"
        )
    return lines


def load_failure(graph: Graph, *, delayed: bool, program: str, library: str, linux: str) -> str:
    """The error that the user has seen, or will."""
    if not graph.on_windows:
        return f'The loader says "{linux}".'
    if delayed:
        return "It is delay-loaded: the program starts, and fails with 0xC06D007E or 0xC06D007F at the first call."
    if graph.root.binary.kind is Kind.PROGRAM:
        return f"Windows refuses to start the program: {program}."
    return f"Loading fails with {library}{', which Python reports as DLL load failed' if graph.is_extension else ''}."


def installing(module: Module) -> str:
    """What to do with a new LibTorch so that it, and not `module`, is loaded."""
    if not any(link.binary.is_image for link in module.ancestry() if link is not module):
        return "and build against it"
    if module.folder.origin is Origin.BESIDE:
        return f"rebuild against it, and replace the copies {module.folder.reason}"
    return f"rebuild against it, and use its lib folder in place of {module.folder.path}"


def better_copy(modules: Iterable[Module], is_right: Callable[[Module, Module], bool]) -> list[Fix]:
    """If a copy that lost the search would do, that is the first thing to say. `is_right` takes it and the winner."""
    for winner in modules:
        for copy in winner.shadowed:
            if copy.module and copy.module.binary.runs_on(winner.binary.machine) and is_right(copy.module, winner):
                return [
                    Fix(
                        f"the right copy is {copy.path}, but the one {winner.folder.reason} wins: {_swap(winner, copy)}"
                    )
                ]
    return []


def _swap(winner: Module, copy: Copy) -> str:
    if winner.folder.origin in (Origin.BESIDE, Origin.CURRENT):
        return f"replace the libraries in {winner.folder.path} with those from {copy.folder.path}"
    if winner.folder.origin is Origin.SYSTEM:
        return f"copy the libraries from {copy.folder.path} beside the program"
    return f"put {copy.folder.path} ahead of {winner.folder.path}"
