"""Where Python finds an extension's libraries. Nothing is imported or run to learn that."""

from collections.abc import Iterator
from pathlib import Path

from crtcheck._libtorch import names
from crtcheck._loader.disk import Disk
from crtcheck._loader.environment import Environment
from crtcheck._model.graph import Folder, Module, Origin

_PREFIX_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX")
_LOADED = "loaded by `import torch`"


def imported_torch(extension: Module, named: Folder | None, disk: Disk, environment: Environment) -> Folder | None:
    """The libraries that `import torch` has loaded by the time the extension is imported."""
    if names.is_libtorch(extension.name):
        return extension.folder._replace(origin=Origin.BESIDE, reason=f"beside {extension.name}")
    if named:
        return named._replace(origin=Origin.PYTHON, reason="through --libtorch")
    for packages in _package_folders(extension.path, environment):
        torch = packages / "torch"
        if torch.is_dir() and (folder := disk.libtorch_folder(torch, extension.binary.system)):
            return disk.folder(folder, Origin.PYTHON, _LOADED)
    return None


def dll_folders(extension: Module, torch: Folder | None, disk: Disk, environment: Environment) -> list[Folder]:
    """On Windows: the interpreter's folder, and those that torch, conda and repaired wheels add."""
    found: list[Path] = []
    for path in (extension.path, *([torch.path] if torch else [])):
        for packages in (parent for parent in path.parents if parent.name.lower() == "site-packages"):
            prefix = packages.parent.parent
            found += [prefix, prefix / "Library" / "bin", prefix / "bin"]
    if not found:
        prefixes = (prefix for name in _PREFIX_VARIABLES for prefix in environment.folders_in(name))
        found += [folder for prefix in prefixes for folder in (prefix, prefix / "Library" / "bin")]
    found += [package.with_name(f"{package.name}.libs") for package in extension.path.parents[:6] if package.name]
    folders = (disk.folder(path, Origin.PYTHON, "in Python's folders") for path in dict.fromkeys(found))
    return [folder for folder in folders if folder.names]


def _package_folders(extension: Path, environment: Environment) -> Iterator[Path]:
    yield from extension.parents
    for prefix in (prefix for name in _PREFIX_VARIABLES for prefix in environment.folders_in(name)):
        yield prefix / "Lib" / "site-packages"
        yield from sorted(prefix.glob("lib/python3*/site-packages"))
    yield from environment.python_folders
