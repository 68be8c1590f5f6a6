"""The breadth-first walk from a file to all that it loads, for Windows and Linux alike."""

import collections
import dataclasses
import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from crtcheck import _symbols
from crtcheck._loader.disk import Disk
from crtcheck._loader.inspector import Inspector
from crtcheck._loader.search import Search
from crtcheck._model import limits
from crtcheck._model.binary import Import, System, Unreadable
from crtcheck._model.graph import Copy, Edge, Folder, Module, Origin, Role, Skipped

_MOST_SHADOWED = 3
_LARGEST_SHADOWED_ELF = 32 << 20  # lief reads a file whole; libc10.so tells as much as libtorch_cpu.so


class _Request(NamedTuple):
    importer: Module
    entry: Import
    forwards: int = 0


class _Found(NamedTuple):
    module: Module | None
    supplied: bool = False
    rejected: tuple[Copy, ...] = ()
    tried: tuple[Folder, ...] = ()


class Walk:
    def __init__(self, inputs: Iterable[Module], search: Search, disk: Disk, inspector: Inspector) -> None:
        self._search, self._disk, self._inspector = search, disk, inspector
        self.modules = list(inputs)
        self.edges: list[Edge] = []
        self.folders: dict[tuple[Path, Origin], Folder] = {}
        self._root = self.modules[0].binary
        self._on_windows = self._root.system is System.WINDOWS
        self._found: dict[str, _Found] = {}  # a loaded library serves all who ask for its name
        self._now: collections.deque[_Request] = collections.deque()
        self._later: collections.deque[_Request] = collections.deque()
        for module in self.modules:
            if module.binary.is_image:
                self._register(module, module.name)
        self._drain()

    def load(self, importer: Module, name: str) -> Module | None:
        """Loads a library that no import table names, with all that it needs. The caller makes the edge."""
        module = self._find(importer, Import(name), delayed=False).module
        self._drain()
        return module

    def _key(self, name: str) -> str:
        return name.lower() if self._on_windows else name

    def _register(self, module: Module, name: str) -> None:
        for key in filter(None, (name, module.binary.soname)):
            self._found[self._key(key)] = _Found(module)
        if not (self._on_windows and module.role is Role.SYSTEM):
            for entry in module.binary.imports:
                self._queue(_Request(module, entry))

    def _queue(self, request: _Request) -> None:
        """Delay-loaded DLLs come last, so that a DLL needed both ways counts as needed at start-up."""
        (self._later if request.entry.delayed or request.importer.delayed else self._now).append(request)

    def _drain(self) -> None:
        while queue := self._now or self._later:
            request = queue.popleft()
            importer, entry, _ = request
            delayed = queue is self._later
            provider, supplied, rejected, tried = self._find(importer, entry, delayed)
            edge = Edge(importer, entry.library, entry.symbols, delayed, provider, supplied, rejected, tried)
            self.edges.append(self._bind(edge, request, provider) if provider else edge)

    def _bind(self, edge: Edge, request: _Request, provider: Module) -> Edge:
        binary = provider.binary
        if not self._on_windows:  # a library without versions satisfies every requirement
            absent = (version for version in request.entry.versions if version not in binary.versions)
            return edge._replace(missing_versions=tuple(absent) if binary.versions else ())
        if binary.machine == "arm64x" or (provider.role is Role.SYSTEM and provider.folder.origin is Origin.SYSTEM):
            return edge  # an x64 process sees other tables in an ARM64X file
        missing = [symbol for symbol in edge.symbols if symbol not in binary.exports]
        forwarded = collections.defaultdict(list)
        for symbol in binary.forwarders.keys() & edge.symbols:
            library, _, target = binary.forwarders[symbol].rpartition(".")
            if request.forwards == limits.FORWARDER_DEPTH:  # a loop
                missing.append(symbol)
            else:
                has_suffix = library.lower().endswith((".dll", ".drv", ".exe", ".pyd"))
                forwarded[library if has_suffix else f"{library}.dll"].append(target)
        for library, targets in sorted(forwarded.items()):
            entry = Import(library, tuple(sorted(targets)), edge.delayed)
            self._queue(_Request(edge.importer, entry, request.forwards + 1))
        return edge._replace(missing=tuple(missing))

    def _find(self, importer: Module, entry: Import, delayed: bool) -> _Found:
        key = self._key(entry.library)
        known = self._found.get(key)
        # On Linux each importer has its own search path, so a failure is not final.
        if not known or not (known.module or self._on_windows):
            self._found[key] = known = self._look_up(importer, entry, delayed)
            if known.module:
                if len(self.modules) == limits.MODULES:
                    raise Unreadable(f"is past the limit of {limits.MODULES:,} modules in a process")
                self.modules.append(known.module)
                self._register(known.module, entry.library)
        return known

    def _look_up(self, importer: Module, entry: Import, delayed: bool) -> _Found:
        route = self._search.route(entry.library, importer)
        for folder in route.folders:
            self.folders[folder.path, folder.origin] = folder
        copies = self._copies(entry.library, route.folders)
        rejected = []
        for copy in copies:
            copy = self._open(copy, importer, deep=any(map(_symbols.is_cpp, entry.symbols)))
            if copy.module and copy.module.binary.runs_on(self._root.machine):
                is_ours = copy.module.role in (Role.ORDINARY, Role.LIBTORCH)
                losers = [self._peek(loser, importer) for loser in islice(copies, _MOST_SHADOWED if is_ours else 0)]
                return _Found(dataclasses.replace(copy.module, delayed=delayed, shadowed=tuple(losers)))
            rejected.append(copy)
            if copy.fault:  # the loader passes over another machine's file, but gives up at a broken one
                return _Found(None, rejected=(copy,))
        return _Found(None, route.supplied, tuple(rejected), tuple(route.folders))

    def _copies(self, name: str, folders: list[Folder]) -> Iterator[Copy]:
        name = name.rpartition("/")[2]
        lower, seen = name.lower(), set()
        for folder in [folder for folder in folders if lower in folder.names]:
            spellings = folder.names[lower]
            if not (self._on_windows or name in spellings):
                continue
            path = folder.path / (name if name in spellings else min(spellings))
            if self._on_windows and len(spellings) > 1:
                twins = " and ".join(sorted(spellings))
                self._search.skipped.append(
                    Skipped(f"{twins} in {folder.path}", f"one name on Windows; read {path.name}")
                )
            if os.path.isfile(path) and self._disk.real_path(path) not in seen:
                seen.add(self._disk.real_path(path))
                yield Copy(path, folder)

    def _open(self, copy: Copy, importer: Module, *, deep: bool) -> Copy:
        try:
            binary = self._disk.read(copy.path)
            if binary.system is not self._root.system or not binary.is_image:
                raise Unreadable(f"is not a {'DLL' if self._on_windows else 'Linux shared library'}")
            return copy._replace(module=self._inspector.module(binary, copy.folder, importer, deep=deep))
        except Unreadable as fault:
            return copy._replace(fault=str(fault))

    def _peek(self, loser: Copy, importer: Module) -> Copy:
        is_affordable = self._on_windows or os.path.getsize(loser.path) <= _LARGEST_SHADOWED_ELF
        return self._open(loser, importer, deep=False) if is_affordable else loser
