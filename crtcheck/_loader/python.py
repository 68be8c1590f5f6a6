"""Where Python finds an extension's libraries. Nothing is imported or run to learn that."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from crtcheck._libtorch import names
from crtcheck._loader import windows_dlls
from crtcheck._loader.disk import Disk
from crtcheck._loader.environment import Environment
from crtcheck._model.binary import Binary, Kind, System
from crtcheck._model.graph import Folder, Module, Origin

_PREFIX_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX")
_LOADED = "loaded by `import torch`"


def is_module(binary: Binary) -> bool:
    return any(name.startswith("PyInit_") for name in binary.exports)


def is_extension(binary: Binary) -> bool:
    """Whether Python loads it: as a module, or through torch.ops.load_library."""
    if binary.kind is not Kind.LIBRARY:
        return False
    imported = [entry.library.lower() for entry in binary.imports]
    if any(map(names.is_libtorch, imported)) and _site_packages(binary.path):
        return True
    if binary.system is System.LINUX:
        return is_module(binary)
    return binary.path.suffix.lower() == ".pyd" or any(map(windows_dlls.is_python, imported))


def imported_torch(extension: Module, named: Folder | None, disk: Disk, environment: Environment) -> Folder | None:
    """The libraries that `import torch` has loaded by the time the extension is imported."""
    if names.is_libtorch(extension.name):
        return extension.folder._replace(origin=Origin.BESIDE, reason=f"beside {extension.name}")
    if named:
        return named
    for packages in _package_folders(extension.path, environment):
        torch = packages / "torch"
        if os.path.isdir(torch) and (folder := disk.libtorch_folder(torch, extension.binary.system)):
            return disk.folder(folder, Origin.PYTHON, _LOADED)
    return None


def dll_folders(extension: Module, torch: Folder | None, disk: Disk, environment: Environment) -> list[Folder]:
    """On Windows: the interpreter's folder, and those that torch, conda and repaired wheels add."""
    found: list[Path] = []
    for path in (extension.path, *([torch.path] if torch else [])):
        for packages in _site_packages(path):
            prefix = packages.parent.parent
            found += [prefix, prefix / "Library" / "bin", prefix / "bin"]
    if not found:
        prefixes = (prefix for name in _PREFIX_VARIABLES for prefix in environment.folders_in(name))
        found += [folder for prefix in prefixes for folder in (prefix, prefix / "Library" / "bin")]
    found += [package.with_name(f"{package.name}.libs") for package in extension.path.parents[:6] if package.name]
    folders = (disk.folder(path, Origin.PYTHON, "in Python's folders") for path in dict.fromkeys(found))
    return [folder for folder in folders if folder.names]


def nvidia_folders(torch: Folder, disk: Disk) -> list[Folder]:
    """On Linux, CUDA's libraries are packages of their own, which `import torch` loads."""
    return [disk.folder(path, Origin.PYTHON, _LOADED) for path in _matches(torch.path.parent.parent, "nvidia/*/lib")]


def _site_packages(path: Path) -> list[Path]:
    return [parent for parent in path.parents if parent.name.lower() in ("site-packages", "dist-packages")]


def _matches(folder: Path, pattern: str) -> list[Path]:
    return [folder / name for name in sorted(glob.glob(pattern, root_dir=folder))]


def _package_folders(extension: Path, environment: Environment) -> Iterator[Path]:
    yield from extension.parents
    for prefix in (prefix for name in _PREFIX_VARIABLES for prefix in environment.folders_in(name)):
        yield prefix / "Lib" / "site-packages"
        yield from _matches(prefix, "lib/python3*/site-packages")
    yield from environment.python_folders
