"""Windows' DLL search order, for programs and for Python extensions. It is the same on any host."""

import functools
from pathlib import Path

from crtcheck._abi.runtime_dlls import runtime_dll
from crtcheck._libtorch import names
from crtcheck._loader import hints, python, vcxproj, windows_dlls
from crtcheck._loader.disk import Disk
from crtcheck._loader.environment import Environment
from crtcheck._loader.search import Options, Route
from crtcheck._model.binary import Kind, Pdb, System
from crtcheck._model.graph import Folder, Module, Origin, Role, Skipped

_SIDE_BY_SIDE_GENERATIONS = (80, 90)  # these runtimes come from WinSxS, through a manifest
_PRELOADED_BY_TORCH = ("vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll")


class WindowsSearch:
    def __init__(self, root: Module, pdb: Pdb | None, options: Options, disk: Disk, environment: Environment) -> None:
        self._root, self._pdb, self._disk, self._environment = root, pdb, disk, environment
        self.skipped: list[Skipped] = []
        self.is_extension = python.is_extension(root.binary)
        self.libtorch, extra = options.libtorch, options.path
        system = self._system_folders()
        self._system = system[0] if system else None
        if not system and root.binary.is_image:
            self.skipped.append(Skipped("Windows' and Visual C++'s own DLLs", "not on this machine", is_routine=True))
        beside = "beside the program" if root.binary.kind is Kind.PROGRAM else f"beside {root.name}"
        self._local = [disk.folder(root.path.parent, Origin.BESIDE, beside)]
        if not root.binary.is_image:
            self._local = list(options.linked)
        if self.is_extension:
            self.libtorch = python.imported_torch(root, self.libtorch, disk, environment)
            self._local += python.dll_folders(root, self.libtorch, disk, environment)
            self._order = [*self._local, *filter(None, [self.libtorch]), *extra, *system[:1]]
            return
        path = [disk.folder(folder, Origin.PATH, "on PATH") for folder in environment.folders_in("PATH")]
        before, after = vcxproj.debugger_folders(root, disk, environment, self.skipped)
        current = disk.folder(environment.current_folder, Origin.CURRENT, "in the current folder")
        self._order = [*self._local, *system, current, *filter(None, [self.libtorch]), *extra, *before, *path, *after]

    def route(self, name: str, importer: Module) -> Route:
        name = name.lower()
        if name in windows_dlls.KNOWN or windows_dlls.is_api_set(name) or name in windows_dlls.DRIVERS:
            return Route([], supplied=True)
        if windows_dlls.is_python(name) and self._root.binary.kind is not Kind.PROGRAM:
            return Route([], supplied=True)
        if self.is_extension and self.libtorch and name in _PRELOADED_BY_TORCH:  # so a copy beside it comes too late
            return Route(self._order[1:], supplied=self._is_installed(name))
        if self._is_installed(name):
            return Route(self._local, supplied=True)
        if self.is_extension:  # `import torch` has loaded its own DLLs, and a loaded DLL wins
            is_loaded = self.libtorch and (names.is_libtorch(name) or importer.role is Role.LIBTORCH)
            return Route([self.libtorch, *self._order] if self.libtorch and is_loaded else self._order)
        if names.is_libtorch(name) or importer.role is Role.LIBTORCH or importer.folder.origin.is_hint:
            return Route([*self._order, *self._hints])
        return Route(self._order)

    def _is_installed(self, name: str) -> bool:
        """Whether to take on trust that the system has this DLL."""
        if runtime := runtime_dll(name):
            is_redistributed = runtime.family != "libomp"
            return runtime.generation in _SIDE_BY_SIDE_GENERATIONS or (is_redistributed and not self._system)
        return windows_dlls.is_windows(name) and (not self._system or name in self._system.names)

    @functools.cached_property
    def _hints(self) -> list[Folder]:
        return hints.folders(self._root.path, self._pdb, System.WINDOWS, self._disk, self._environment, self.skipped)

    def _system_folders(self) -> list[Folder]:
        """None off Windows, and none for a program that this Windows cannot run."""
        windows, host = self._environment.windows_folder, self._environment.machine
        machine = self._root.binary.machine
        if not windows or machine not in ("x86", "any", host, "x64" if host == "arm64" else host):
            return []
        if machine == "x86" and host != "x86":
            name = "SysWOW64"
        else:  # Windows shows a 32-bit Python SysWOW64 in the place of System32
            name = "Sysnative" if self._environment.is_32_bit_process and host != "x86" else "System32"
        paths: list[Path] = [windows / name, windows / "System", windows]
        folders = [self._disk.folder(path, Origin.SYSTEM, "in Windows' own folder") for path in paths]
        return folders if "kernel32.dll" in folders[0].names else []
