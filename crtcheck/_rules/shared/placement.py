"""Fixes that make the right copy of a library win the search."""

from collections.abc import Callable, Iterable
from pathlib import Path

from crtcheck._libtorch import names
from crtcheck._model.binary import Import
from crtcheck._model.facts import Facts
from crtcheck._model.graph import Copy, Module, Origin
from crtcheck._model.report import Fix
from crtcheck._rules.shared.wording import unpacking


def better_copy(facts: Facts, winners: Iterable[Module], is_right: Callable[[Module, Module], bool]) -> list[Fix]:
    """If a copy that lost the search would do, that is the first thing to say. `is_right` takes it and the winner."""
    for winner in winners:
        if facts.graph.is_hosts(winner):
            continue
        for copy in winner.shadowed:
            module = copy.module
            if not (module and module.binary.runs_on(winner.binary.machine) and is_right(module, winner)):
                continue
            if not winner.is_libtorch or would_serve(facts, copy.folder.path):
                cause = f"the right copy is {copy.path}, but the one {winner.folder.reason} wins"
                return [Fix(f"{cause}: {unpacking(copy.folder)}{_swap(facts, winner, copy)}")]
    return []


def would_serve(facts: Facts, folder: Path) -> bool:
    """Whether the LibTorch libraries in this folder have the flavor, the release and the names that are needed."""
    needs = facts.needs
    if not needs:
        return True
    for edge in facts.graph.edges:
        if edge.importer not in needs.users or not names.is_library(edge.name):
            continue
        there = _copy_in(folder, edge.provider) if edge.provider else None
        if edge.provider and not there:
            return False
        if there and not _suits(facts, edge.importer, there, edge.entry):
            return False
    return True


def _suits(facts: Facts, user: Module, library: Module, entry: Import) -> bool:
    flavors = {facts.flavor(user), facts.flavor(library)} - {None}
    if len(flavors) > 1 or not all(symbol in library.binary.exports for symbol in entry.symbols):
        return False
    built = facts.needs.built_against.get(user) if facts.needs else None
    is_telling = built is not None and built.by_import_hints and names.stem(library.name) == "c10"
    return not is_telling or entry.was_linked_with(library.binary)


def _copy_in(folder: Path, module: Module) -> Module | None:
    if module.folder.path == folder:
        return module
    return next((copy.module for copy in module.shadowed if copy.folder.path == folder), None)


def _swap(facts: Facts, winner: Module, copy: Copy) -> str:
    if copy.folder.flaw and winner.folder.origin is copy.folder.origin:
        return f"put {copy.folder.path} ahead of {winner.folder.path}, and mend its entry, which {copy.folder.flaw}"
    if winner.folder.origin in (Origin.BESIDE, Origin.CURRENT):
        return f"replace the libraries in {winner.folder.path} with those from {copy.folder.path}"
    if winner.folder.origin is Origin.SYSTEM:
        return facts.scenario.words.prefer.format(folder=copy.folder.path, root=facts.graph.root.name)
    if winner.folder.origin is Origin.RPATH:
        importer = winner.parent or facts.graph.root
        return f"link {importer.name} again, with {copy.folder.path} in place of {winner.folder.path} for -rpath"
    return f"put {copy.folder.path} ahead of {winner.folder.path}"
