"""What Python's scenarios share: which files are extensions, and where torch is. Nothing is imported or run."""

from collections.abc import Iterator
from pathlib import Path

from crtcheck._files.files import Files
from crtcheck._libtorch import layouts, names
from crtcheck._model.binary import Binary, Kind, System
from crtcheck._model.graph import Folder, Origin
from crtcheck._scenarios import windows_dlls

_PREFIX_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX")
_LOADED = "loaded by `import torch`"


def is_module(binary: Binary) -> bool:
    return any(name.startswith("PyInit_") for name in binary.exports.containing("PyInit_"))


def is_extension(binary: Binary) -> bool:
    """Whether Python loads it: as a module, or through torch.ops.load_library."""
    if binary.kind is not Kind.LIBRARY:
        return False
    if any(map(names.is_library, binary.libraries)) and _site_packages(binary.path):
        return True
    if binary.system is System.LINUX:
        return is_module(binary)
    return binary.path.suffix.lower() == ".pyd" or any(map(windows_dlls.is_python, binary.libraries))


def imported_torch(extension: Binary, named: Folder | None, files: Files) -> Folder | None:
    """The folder of the libraries that `import torch` has loaded by the time the extension is imported."""
    if names.is_library(extension.name):
        return files.folder(extension.path.parent, Origin.BESIDE, f"beside {extension.name}")
    if named:
        return named
    for packages in _package_folders(extension.path, files):
        torch = packages / "torch"
        if files.is_folder(torch) and (folder := layouts.library_folder(torch, files, extension.system)):
            return files.folder(folder, Origin.PYTHON, _LOADED)
    return None


def dll_folders(extension: Binary, torch: Folder | None, files: Files) -> list[Folder]:
    """On Windows: the interpreter's folder, and those that torch, conda and repaired wheels add."""
    paths = []
    for packages in _site_packages(extension.path) + (_site_packages(torch.path) if torch else []):
        prefix = packages.parent.parent
        paths += [prefix, prefix / "Library" / "bin", prefix / "bin"]
    if not paths:
        for prefix in _active_prefixes(files):
            paths += [prefix, prefix / "Library" / "bin"]
    for package in extension.path.parents[:6]:
        if package.name:
            paths.append(package.with_name(f"{package.name}.libs"))
    folders = [files.folder(path, Origin.PYTHON, "in Python's folders") for path in dict.fromkeys(paths)]
    return [folder for folder in folders if folder.names]


def nvidia_folders(torch: Folder, files: Files) -> list[Folder]:
    """On Linux, CUDA's libraries are packages of their own, which `import torch` loads."""
    paths = files.matching(torch.path.parent.parent, "nvidia", "*", "lib")
    return [files.folder(path, Origin.PYTHON, _LOADED) for path in paths]


def _site_packages(path: Path) -> list[Path]:
    return [parent for parent in path.parents if parent.name.lower() in ("site-packages", "dist-packages")]


def _active_prefixes(files: Files) -> list[Path]:
    return [prefix for name in _PREFIX_VARIABLES for prefix in files.environment.folders_in(name)]


def _package_folders(extension: Path, files: Files) -> Iterator[Path]:
    """Where `import torch` may look, the likeliest first."""
    yield from extension.parents
    for prefix in _active_prefixes(files):
        yield prefix / "Lib" / "site-packages"
        yield from files.matching(prefix, "lib", "python3*", "site-packages")
    yield from files.environment.python_folders
