"""What one path of a request stands for."""

from crtcheck._formats.binaries import Binaries
from crtcheck._inputs import kinds
from crtcheck._inputs.found import Found
from crtcheck._model.binary import Unreadable
from crtcheck._model.graph import Unchecked


def found_at(given: str, binaries: Binaries, *, recursive: bool) -> Found:
    if not given or "\0" in given:
        raise Unreadable("is not a path")
    path = binaries.files.absolute(given)
    binaries.files.enter_zip(path)
    if binaries.files.is_folder(path):
        return _in_folder(given, binaries, recursive=recursive)
    found = Found()
    (found.projects if kinds.is_project(path.name) else found.files).append(given)
    return found


def _in_folder(given: str, binaries: Binaries, *, recursive: bool) -> Found:
    from crtcheck._inputs import environments, folders, trees
    from crtcheck._libtorch import layouts

    files = binaries.files
    path = files.absolute(given)
    if packages := environments.packages_of(path, files):
        return environments.find_all(given, packages, binaries)
    found = Found()
    file_names = [name for name, is_folder, _ in files.entries(path) if not is_folder]
    if not (recursive or files.is_packed(path) or layouts.is_python_package(path, files)):
        images, objects = folders.images_and_objects(given, file_names, binaries)
        found.files = images or objects
    if found.files:
        if trees.has_binaries_below(given, files):
            found.unchecked.append(Unchecked(what=f"the subfolders of {given}", reason="pass --recursive"))
        projects = sorted(filter(kinds.is_project, file_names))
        if projects and not files.find(path, "CMakeCache.txt"):  # what CMake has built speaks for itself
            found.unchecked.append(Unchecked(what=projects[0], reason="name it, or pass --recursive"))
        return found
    found = trees.find_all(given, binaries)
    if not (found.files or found.links or found.projects) and layouts.library_folder(path, files):  # its CMake folder
        found.files = folders.libraries_of_libtorch(given, binaries, core_only=False)
    if not (found.files or found.links or found.projects):
        raise Unreadable("holds no programs, shared libraries, object files or projects")
    return found
