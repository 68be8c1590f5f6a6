"""glibc's search order for shared objects."""

import functools
import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from crtcheck import _formats
from crtcheck._libtorch import names
from crtcheck._loader import hints, python
from crtcheck._loader.disk import Disk
from crtcheck._loader.environment import Environment
from crtcheck._loader.search import Options, Route
from crtcheck._model.binary import Kind, System
from crtcheck._model.graph import Folder, Module, Origin, Role, Skipped

_SYSTEM_LIBRARY = re.compile(
    r"(lib(c|m|mvec|dl|rt|pthread|util|resolv|z|gcc_s|gomp|atomic|stdc\+\+)|ld-linux[\w-]*)\.so[.\d]*"
)
_DRIVERS = ("libcuda.so.1", "libnvidia-ml.so.1", "libnvcuvid.so.1")
_TRIPLETS = {"x64": "x86_64-linux-gnu", "x86": "i386-linux-gnu", "arm64": "aarch64-linux-gnu"}


class LinuxSearch:
    def __init__(self, root: Module, options: Options, disk: Disk, environment: Environment) -> None:
        self._root, self._disk, self._environment = root, disk, environment
        self.skipped: list[Skipped] = []
        self.is_extension = python.is_extension(root.binary)
        self.libtorch, self._loaded = options.libtorch, []
        if self.is_extension or names.is_libtorch(root.name):
            self.libtorch = python.imported_torch(root, self.libtorch, disk, environment)
            self._loaded = [self.libtorch, *python.nvidia_folders(self.libtorch, disk)] if self.libtorch else []
        variable = environment.variables.get("LD_LIBRARY_PATH", "") if environment.linux_root else ""
        self._library_path = [
            *filter(None, [self.libtorch]),
            *options.path,
            *self._expand(re.split("[:;]", variable) if variable else [], root, Origin.PATH, "on LD_LIBRARY_PATH"),
        ]
        self._system = self._system_folders()
        if not self._system:
            self.skipped.append(Skipped("the system's libraries", "not on this machine", is_routine=True))

    def route(self, name: str, importer: Module) -> Route:
        if "/" in name:
            return Route(list(self._expand([name.rpartition("/")[0] or "/"], importer, Origin.RPATH, "by its path")))
        folders = list(self._loaded)
        if not importer.binary.runpath:  # RPATH is inherited, and a RUNPATH turns it off
            for module in importer.ancestry():
                rpath = () if module.binary.runpath else module.binary.rpath
                folders += self._expand(rpath, module, Origin.RPATH, f"on the RPATH of {module.name}")
        folders += self._library_path
        folders += self._expand(importer.binary.runpath, importer, Origin.RPATH, f"on the RUNPATH of {importer.name}")
        if not self._root.binary.is_image and importer.binary.is_image:
            folders.append(importer.folder._replace(origin=Origin.BESIDE, reason=f"beside {importer.name}"))
        folders += self._system
        if names.is_libtorch(name) or importer.role is Role.LIBTORCH:
            folders += self._hints
        is_pythons = self.is_extension and name.startswith("libpython")
        is_elsewhere = not self._system and bool(_SYSTEM_LIBRARY.fullmatch(name))
        return Route([] if is_pythons else folders, supplied=is_pythons or is_elsewhere or name in _DRIVERS)

    @functools.cached_property
    def _hints(self) -> list[Folder]:
        return hints.folders(self._root.path, None, System.LINUX, self._disk, self._environment, self.skipped)

    def _expand(self, entries: Iterable[str], owner: Module, origin: Origin, reason: str) -> Iterator[Folder]:
        # The kernel resolves a program's symbolic links; the loader does not resolve a library's.
        home = (self._disk.real_path(owner.path) if owner.binary.kind is Kind.PROGRAM else owner.path).parent
        libraries = ("lib64", "lib", f"lib/{_TRIPLETS.get(owner.binary.machine)}")
        for entry in entries:
            if not self._environment.is_local(entry) and not self._environment.linux_root:
                continue
            entry = re.sub(r"\$ORIGIN\b|\$\{ORIGIN\}", lambda _: str(home), entry)
            for text in dict.fromkeys(re.sub(r"\$LIB\b|\$\{LIB\}", library, entry) for library in libraries):
                path = self._environment.current_folder / text
                yield self._disk.folder(self._disk.real_path(path) if ".." in path.parts else path, origin, reason)

    def _system_folders(self) -> list[Folder]:
        """Those from which ldconfig fills its cache, then the defaults. None if this system cannot run the file."""
        root, binary = self._environment.linux_root, self._root.binary
        interpreter = root and root / binary.interpreter.lstrip("/")
        is_native = binary.machine in (self._environment.machine, "any")
        if not root or not (os.path.exists(interpreter or "") if binary.interpreter else is_native):
            return []
        triplet = _TRIPLETS.get(binary.machine)
        defaults = (f"lib/{triplet}", f"usr/lib/{triplet}", "lib64", "usr/lib64", "lib", "usr/lib")
        paths = [root / path.lstrip("/") for path in (*_configured(root, root / "etc/ld.so.conf", 0), *defaults)]
        if interpreter and binary.interpreter:
            paths.append(interpreter.parent)
        return [self._disk.folder(path, Origin.SYSTEM, "in the system's folders") for path in dict.fromkeys(paths)]


def _configured(root: Path, file: Path, depth: int) -> Iterator[str]:
    for line in (line.partition("#")[0].strip() for line in _formats.text_or_nothing(file).splitlines()):
        if line.startswith("/"):
            yield line
        elif line.startswith("include") and depth < 4:
            for pattern in line.split()[1:]:
                base = root if pattern.startswith("/") else file.parent
                for name in sorted(glob.glob(pattern.lstrip("/"), root_dir=base)):
                    yield from _configured(root, base / name, depth + 1)
