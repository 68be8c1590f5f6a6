"""For a library of the wrong runtime: the one of the right runtime that lies near it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from crtcheck._abi import inspection
from crtcheck._files.files import Files
from crtcheck._formats.binaries import Binaries
from crtcheck._model.abi import Runtime
from crtcheck._model.binary import Binary
from crtcheck._model.facts import Crossing
from crtcheck._model.graph import Module

_DEBUG_SUFFIXES = ("d", "_d", "-d", "_debug", "-debug")


def twins(crossings: Sequence[Crossing], binaries: Binaries) -> dict[Module, Path]:
    found = {}
    for crossing in crossings:
        if crossing.ours.flavor is crossing.theirs.flavor:
            continue
        if twin := twin_of(crossing.provider.binary, crossing.ours, crossing.symbols, binaries):
            found[crossing.provider] = twin
    return found


def twin_of(library: Binary, wanted: Runtime, symbols: Sequence[str], binaries: Binaries) -> Path | None:
    """A twin has a like name, the wanted runtime, and all that is imported."""
    for path in _candidates(library.path, binaries.files):
        twin = binaries.read_if_whole(path)
        if not (twin and twin.kind is library.kind and twin.runs_on(library.machine)):
            continue
        runtime = inspection.abi_of(twin, binaries, with_pdb=False).runtime
        if runtime and runtime.abi == wanted.abi and all(symbol in twin.exports for symbol in symbols):
            return twin.path
    return None


def _candidates(path: Path, files: Files) -> Iterator[Path | None]:
    """With or without a debug suffix; beside it, or in vcpkg's folder for the other flavor."""
    stems = [path.stem]
    for suffix in _DEBUG_SUFFIXES:
        stems += [path.stem + suffix, path.stem[: -len(suffix)] if path.stem.lower().endswith(suffix) else ""]
    places: list[tuple[str, ...]] = [()]
    if path.parent.name.lower() == "bin":
        places.append(("..", "..", "bin") if path.parent.parent.name.lower() == "debug" else ("..", "debug", "bin"))
    for place in places:
        for stem in filter(None, stems):
            yield files.find(path.parent, *place, stem + path.suffix)
