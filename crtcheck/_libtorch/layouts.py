"""Where a LibTorch keeps its libraries."""

from pathlib import Path

from crtcheck._files.files import Files
from crtcheck._libtorch import names
from crtcheck._model.binary import System


def library_folder(path: Path, files: Files, system: System | None = None) -> Path | None:
    """The folder with the libraries, given LibTorch's root, its lib, its CMake folder or the folder above its root."""
    if [part.lower() for part in path.parts[-3:]] == ["share", "cmake", "torch"]:
        path = path.parents[2]
    places: list[tuple[str, ...]] = [(), ("lib",), ("bin",), ("libtorch", "lib")]
    if path.name.lower() == "lib":
        places.append(("..", "bin"))
    for parts in places:
        folder = files.find(path, *parts)
        if folder and holds_libraries(folder, files, system):
            return folder
    return None


def holds_libraries(folder: Path, files: Files, system: System | None = None) -> bool:
    listing = files.listing(folder)
    systems = [system] if system else list(System)
    return any(names.file_name(core, each) in listing for core in names.CORE for each in systems)


def is_nothing_but_libtorch(path: Path, files: Files) -> bool:
    """Whether a folder is a LibTorch, and not the output of a build into which one was copied."""
    libraries = library_folder(path, files)
    if not libraries:
        return False
    if is_python_package(path, files) or (libraries == path and files.find(path, "..", "include", "c10")):
        return True
    return all(_is_libtorchs(name) for name in files.listing(path) if _is_image_name(name))


def _is_image_name(name: str) -> bool:
    return bool(names.stem(name)) or name.endswith((".exe", ".pyd", ".so", ".obj", ".o"))


def _is_libtorchs(name: str) -> bool:
    stem = names.stem(name)
    return stem in (*names.ALL, *names.COMPANIONS) or stem.startswith("caffe2") or names.is_shipped_with_it(name)


def is_python_package(folder: Path, files: Files) -> bool:
    """Whether this may be the `torch` folder of site-packages."""
    return {"__init__.py", "version.py"} <= files.listing(folder).keys()
