"""The programs, libraries, links and projects below a folder."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from crtcheck._files.files import Files
from crtcheck._formats.binaries import Binaries
from crtcheck._inputs import folders, kinds
from crtcheck._inputs.found import Found
from crtcheck._libtorch import layouts, names
from crtcheck._model import limits
from crtcheck._model.binary import PastLimit, Unreadable
from crtcheck._model.frozen import frozen
from crtcheck._model.graph import Unchecked

_PASSED_OVER = {".git", ".hg", ".svn", ".vs", ".vscode", ".idea", "__pycache__", "cmaketmp", "cmakescratch"}
_PREFIX_MARKS = {"pyvenv.cfg", "conda-meta", ".vcpkg-root"}
_PREFIX_NAMES = {"site-packages", "dist-packages", "vcpkg_installed", "node_modules"}
_LIBTORCH_MARKS = {"build-version", "include", "share", "version.py"}
_QUICK_LOOK = 5000


@frozen
class Visit:
    """One folder of a tree. Its subfolders are visited unless that list is emptied."""

    subject: str
    path: Path
    file_names: list[str]
    subfolders: list[str]
    fault: str = ""


def visits(top: str, files: Files, on_visit: Callable[[Path], None], most: int) -> Iterator[Visit]:
    """Each folder once, under its own name if it has one in the tree: links to folders come last."""
    start = files.absolute(top)
    pending = [(top, start, files.real_path(start))]
    linked: list[tuple[str, Path, Path]] = []
    seen = set()
    count = 0
    while pending or linked:
        subject, path, real_path = (pending or linked).pop()
        if real_path in seen:
            continue
        seen.add(real_path)
        on_visit(path)
        file_names = []
        may_be_link = {}
        try:
            for name, is_folder, is_link in files.entries(path):
                count += 1
                if count > most:
                    raise PastLimit(most, "files in a tree")
                if not is_folder:
                    file_names.append(name)
                elif not _is_passed_over(name, path.name):
                    may_be_link[name] = is_link
        except PastLimit:
            raise
        except Unreadable as fault:
            yield Visit(subject=subject, path=path, file_names=[], subfolders=[], fault=str(fault))
            continue
        visit = Visit(subject=subject, path=path, file_names=file_names, subfolders=sorted(may_be_link))
        yield visit
        for name in reversed(visit.subfolders):
            real = files.real_path(path / name) if may_be_link[name] else real_path / name
            (pending if real == real_path / name else linked).append((os.path.join(subject, name), path / name, real))


def find_all(top: str, binaries: Binaries) -> Found:
    found = Found()
    found.is_tree = True
    libtorches = []
    caches = []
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
            projects = [
                os.path.join(visit.subject, name) for name in sorted(visit.file_names) if kinds.is_project(name)
            ]
            caches += [project for project in projects if project.lower().endswith(".txt")]
            found.projects += projects
    found.projects = _worth_checking(found, caches)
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


def _is_passed_over(name: str, parent: str) -> bool:
    """CMake keeps its compiler probes in a folder that is named after its version."""
    return name.lower() in _PASSED_OVER or (parent == "CMakeFiles" and bool(re.match(r"\d+\.\d+\.", name)))


def _is_prefix(visit: Visit) -> bool:
    entries = {name.lower() for name in visit.file_names + visit.subfolders}
    is_vcpkgs = visit.path.name.lower() == "installed" and "vcpkg" in entries
    return is_vcpkgs or visit.path.name.lower() in _PREFIX_NAMES or not entries.isdisjoint(_PREFIX_MARKS)


def _is_libtorch(visit: Visit, files: Files) -> bool:
    """The root of one, or a folder that has its libraries and nothing else."""
    if any(names.stem(name) in names.CORE for name in visit.file_names if name[0] in "cClLtT"):
        return layouts.own_libraries(visit.path, files) == visit.path
    entries = {name.lower() for name in visit.file_names + visit.subfolders}
    if entries.isdisjoint(("lib", "bin")) or entries.isdisjoint(_LIBTORCH_MARKS):
        return False
    libraries = layouts.own_libraries(visit.path, files)
    return libraries is not None and libraries.parent == visit.path and layouts.is_installation(visit.path, files)


def _add_binaries(visit: Visit, found: Found, binaries: Binaries) -> None:
    """LibTorch's libraries beside a program are judged if that loads them, and are no inputs."""
    candidates = [name for name in visit.file_names if kinds.may_be_a_binary(name) and not names.is_part(name)]
    if not candidates:
        return
    images, objects = folders.images_and_objects(visit.subject, candidates, binaries)
    found.files += images
    if objects and not images:
        found.links.append(objects)


def _worth_checking(found: Found, caches: list[str]) -> list[str]:
    """Solutions first. Not what CMake has generated, and its cache only where nothing is built yet."""
    built = {os.path.dirname(cache) + os.sep: cache for cache in caches}
    projects = []
    for project in found.projects:
        folder = next((folder for folder in built if project.startswith(folder)), None)
        if folder is None or (project == built[folder] and not any(file.startswith(folder) for file in found.files)):
            projects.append(project)
    return sorted(projects, key=lambda project: project.lower().endswith(".vcxproj"))
