"""Files and folder listings, each read once in a run."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from crtcheck import _formats
from crtcheck._libtorch import names
from crtcheck._model.binary import Binary, System, Unreadable
from crtcheck._model.graph import Folder, Origin


class Disk:
    def __init__(self, on_read: Callable[[Path], None] = lambda path: None) -> None:
        self._on_read = on_read
        self._listings: dict[Path, Mapping[str, tuple[str, ...]]] = {}
        self._binaries: dict[Path, Binary | str] = {}
        self._real_paths: dict[Path, Path] = {}

    def read(self, path: Path) -> Binary:
        real = self.real_path(path)
        if real not in self._binaries:
            self._on_read(path)
            try:
                self._binaries[real] = _formats.read(path)
            except Unreadable as fault:
                self._binaries[real] = str(fault)
        binary = self._binaries[real]
        if isinstance(binary, str):
            raise Unreadable(binary)
        return binary if binary.path == path else binary._replace(path=path)

    def real_path(self, path: Path) -> Path:
        if path not in self._real_paths:
            self._real_paths[path] = Path(os.path.realpath(path))
        return self._real_paths[path]

    def folder(self, path: Path, origin: Origin, reason: str) -> Folder:
        path = Path(os.path.normpath(path))
        return Folder(path, origin, reason, self.listing(path))

    def listing(self, folder: Path) -> Mapping[str, tuple[str, ...]]:
        if folder not in self._listings:
            listing: dict[str, tuple[str, ...]] = {}
            try:
                for name in os.listdir(folder):
                    listing[name.lower()] = (*listing.get(name.lower(), ()), name)
            except (OSError, ValueError):
                pass  # the loader, too, passes over a folder that it cannot open
            self._listings[folder] = listing
        return self._listings[folder]

    def find(self, folder: Path, *parts: str) -> Path | None:
        """A path below `folder`, in any letter case."""
        for part in parts:
            if part == "..":
                folder = folder.parent
            elif part not in ("", "."):
                spellings = self.listing(folder).get(part.lower())
                if not spellings:  # a short name such as PROGRA~1 is in no listing
                    return folder.joinpath(*parts[parts.index(part) :]) if os.path.exists(folder / part) else None
                folder /= part if part in spellings else min(spellings)
        return folder

    def with_suffix(self, folder: Path, *suffixes: str) -> Iterator[Path]:
        listing = self.listing(folder)
        return (folder / listing[name][0] for name in sorted(name for name in listing if name.endswith(suffixes)))

    def libtorch_folder(self, path: Path, system: System | None = None) -> Path | None:
        """Where the libraries are, given LibTorch's root, its lib, its CMake folder or the folder above its root."""
        if [part.lower() for part in path.parts[-3:]] == ["share", "cmake", "torch"]:
            path = path.parents[2]
        cores = [names.file_name(core, s) for core in names.CORE for s in System if system in (None, s)]
        for parts in ((), ("lib",), ("bin",), ("libtorch", "lib"), ("..", "bin")):
            folder = self.find(path, *parts) if parts[:1] != ("..",) or path.name.lower() == "lib" else None
            if folder and any(core in self.listing(folder) for core in cores):
                return folder
        return None
