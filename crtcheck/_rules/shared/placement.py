"""Fixes that make the right copy of a library win the search."""

from collections.abc import Callable, Iterable

from crtcheck._model.graph import Copy, Module, Origin
from crtcheck._model.report import Fix


def installing(module: Module) -> str:
    """What to do with a new LibTorch so that it, and not `module`, is loaded."""
    importers = module.parent.ancestry() if module.parent else ()
    if not any(importer.binary.is_image for importer in importers):
        return "and build against it"
    if module.folder.origin is Origin.BESIDE:
        return f"rebuild against it, and replace the copies {module.folder.reason}"
    return f"rebuild against it, and use its lib folder in place of {module.folder.path}"


def better_copy(winners: Iterable[Module], is_right: Callable[[Module, Module], bool]) -> list[Fix]:
    """If a copy that lost the search would do, that is the first thing to say. `is_right` takes it and the winner."""
    for winner in winners:
        for copy in winner.shadowed:
            if copy.module and copy.module.binary.runs_on(winner.binary.machine) and is_right(copy.module, winner):
                cause = f"the right copy is {copy.path}, but the one {winner.folder.reason} wins"
                return [Fix(f"{cause}: {_swap(winner, copy)}")]
    return []


def _swap(winner: Module, copy: Copy) -> str:
    if copy.folder.flaw and winner.folder.origin is copy.folder.origin:
        return f"put {copy.folder.path} ahead of {winner.folder.path}, and mend its entry, which {copy.folder.flaw}"
    if winner.folder.origin in (Origin.BESIDE, Origin.CURRENT):
        return f"replace the libraries in {winner.folder.path} with those from {copy.folder.path}"
    if winner.folder.origin is Origin.SYSTEM:
        return f"copy the libraries from {copy.folder.path} beside the program"
    return f"put {copy.folder.path} ahead of {winner.folder.path}"
