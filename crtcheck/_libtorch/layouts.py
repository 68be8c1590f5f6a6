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


def is_python_package(folder: Path, files: Files) -> bool:
    """Whether this may be the `torch` folder of site-packages."""
    return {"__init__.py", "version.py"} <= files.listing(folder).keys()
