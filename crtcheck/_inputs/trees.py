"""The programs, libraries, links and projects below a folder."""

import os
from pathlib import Path

from crtcheck._files.files import Files
from crtcheck._formats.binaries import Binaries
from crtcheck._inputs import folders, kinds
from crtcheck._inputs.found import Found
from crtcheck._inputs.visits import Visit, visits
from crtcheck._libtorch import layouts, names
from crtcheck._model import limits
from crtcheck._model.binary import PastLimit
from crtcheck._model.graph import Unchecked

_PREFIX_MARKS = {"pyvenv.cfg", "conda-meta", ".vcpkg-root"}
_PREFIX_NAMES = {"site-packages", "dist-packages", "vcpkg_installed", "node_modules"}
_QUICK_LOOK = 5000


def find_all(top: str, binaries: Binaries) -> Found:
    found = Found()
    found.is_tree = True
    libtorches = []
    for visit in visits(top, binaries.files, binaries.on_read, limits.TREE_ENTRIES):
        if visit.fault:
            found.unchecked.append(Unchecked(what=visit.subject, reason=f"it {visit.fault}"))
        elif _is_libtorch(visit, binaries.files):
            libtorches.append(visit.subject)
            visit.subfolders.clear()
        elif visit.subject != top and _is_prefix(visit):
            reason = "packages are passed over: name the folder to check it"
            found.unchecked.append(Unchecked(what=visit.subject, reason=reason, is_routine=True))
            visit.subfolders.clear()
        else:
            _add_binaries(visit, found, binaries)
            for name in sorted(filter(kinds.is_project, visit.file_names)):
                found.projects.append(os.path.join(visit.subject, name))
    found.projects = _worth_checking(found)
    is_alone = len(libtorches) == 1 and not (found.files or found.links or found.projects)
    for folder in libtorches:
        core_only = not is_alone or binaries.files.is_packed(binaries.files.absolute(folder))
        found.files += folders.libraries_of_libtorch(folder, binaries, core_only=core_only)
    return found


def has_binaries_below(top: str, files: Files) -> bool:
    """From a quick look at the names, which stops early in a large tree."""
    try:
        for visit in visits(top, files, lambda path: None, _QUICK_LOOK):
            if visit.subject == top:
                continue
            if _is_libtorch(visit, files) or _is_prefix(visit):
                visit.subfolders.clear()
            elif any(kinds.is_image(name) or _is_linux_program(visit.path / name, files) for name in visit.file_names):
                return True
    except PastLimit:
        return True
    return False


def _is_linux_program(path: Path, files: Files) -> bool:
    return "." not in path.name and Binaries(files).guess_kind(path) is not None


def _is_prefix(visit: Visit) -> bool:
    entries = {name.lower() for name in visit.file_names + visit.subfolders}
    is_vcpkgs = visit.path.name.lower() == "installed" and "vcpkg" in entries
    return is_vcpkgs or visit.path.name.lower() in _PREFIX_NAMES or not entries.isdisjoint(_PREFIX_MARKS)


def _add_binaries(visit: Visit, found: Found, binaries: Binaries) -> None:
    """LibTorch's libraries beside a program are judged if that loads them, and are no inputs."""
    candidates = [name for name in visit.file_names if kinds.may_be_a_binary(name) and not names.is_part(name)]
    if not candidates:
        return
    images, objects = folders.images_and_objects(visit.subject, candidates, binaries)
    found.files += images
    if objects and not images:
        found.links.append(objects)


def _is_libtorch(visit: Visit, files: Files) -> bool:
    return layouts.is_one_in_a_tree(visit.path, visit.file_names + visit.subfolders, files)


def _worth_checking(found: Found) -> list[str]:
    """Solutions first. Not what CMake has generated, and its cache only where nothing is built yet."""
    caches = [project for project in found.projects if project.lower().endswith(".txt")]
    projects = []
    for project in found.projects:
        cache = next((cache for cache in caches if _is_in_the_folder_of(cache, project)), None)
        if cache is None:
            projects.append(project)
        elif project == cache and not any(_is_in_the_folder_of(cache, file) for file in found.files):
            projects.append(cache)
    return sorted(projects, key=lambda project: project.lower().endswith(".vcxproj"))


def _is_in_the_folder_of(cache: str, file: str) -> bool:
    return file.startswith(os.path.dirname(cache) + os.sep)
