"""The files that a folder stands for."""

import os
import re

from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import layouts
from crtcheck._model.binary import Kind, Unreadable

# A file with such a name must be a binary, and is reported if it is not. Others count only by their content.
_IMAGE_NAME = r"(?i).*\.(exe|dll|pyd|so(\.\d+)+)"


def is_project(name: str) -> bool:
    return name.lower().endswith((".sln", ".slnx", ".vcxproj")) or name.lower() == "cmakecache.txt"


def files_in(folder: str, binaries: Binaries) -> list[str]:
    """Its images; failing those its objects; failing those, the libraries of the LibTorch that it is the root of."""
    files = binaries.files
    path = files.absolute(folder)
    images, objects = _contents(folder, binaries)
    is_package = layouts.is_python_package(path, files)  # pip's torch has an extension of its own
    if (is_package or not (images or objects)) and (libraries := layouts.library_folder(path, files)):
        images, _ = _contents(os.path.normpath(os.path.join(folder, os.path.relpath(libraries, path))), binaries)
    if not (images or objects) and (cache := files.find(path, "CMakeCache.txt")):
        return [os.path.join(folder, cache.name)]
    if not (images or objects):
        raise Unreadable("holds no programs, shared libraries or object files (subfolders are not searched)")
    return images or objects


def _contents(folder: str, binaries: Binaries) -> tuple[list[str], list[str]]:
    """The images and the objects. Never the archives: foo.lib beside food.lib is normal."""
    files = binaries.files
    images = []
    objects = []
    for name in files.names(files.absolute(folder)):
        subject = os.path.join(folder, name)
        path = files.absolute(subject)
        kind = binaries.guess_kind(path)
        if kind is Kind.LIBRARY or (re.fullmatch(_IMAGE_NAME, name) and files.is_file(path)):
            images.append(subject)
        elif kind is Kind.OBJECT and not name.lower().endswith((".exp", ".iobj")):
            objects.append(subject)
    return images, objects
