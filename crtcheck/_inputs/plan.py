"""The paths of a request, read and grouped: each group is one process or one link."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from crtcheck._formats.binaries import Binaries
from crtcheck._inputs import folders
from crtcheck._libtorch import layouts
from crtcheck._model.binary import Binary, Kind, System, Unreadable
from crtcheck._model.frozen import frozen
from crtcheck._model.graph import Unchecked
from crtcheck._scenarios.options import Options


@frozen
class Group:
    """One image, or the files of a link with an object or archive first."""

    subject: str  # the first file, as the user named it
    inputs: tuple[Binary, ...]
    host: Binary | None = None  # for a library: the one program that was named with it


@frozen
class Plan:
    """What to check, in order, and the inputs that cannot be read with their causes."""

    groups: tuple[Group, ...]
    projects: tuple[str, ...]  # solutions, projects and CMake caches, as the user would name them
    bad_inputs: tuple[tuple[str, str], ...]


def plan(paths: Iterable[str], binaries: Binaries) -> Plan:
    files = binaries.files
    subjects: dict[Binary, str] = {}
    bad_inputs = []
    seen: set[Path] = set()
    named = set()
    projects = []
    for given in paths:
        try:
            members = _members(given, binaries)
        except Unreadable as fault:
            bad_inputs.append((given, str(fault)))
            continue
        if members == [given]:
            named.add(given)
        for subject in members:
            path = files.absolute(subject)
            if files.real_path(path) in seen:
                continue
            seen.add(files.real_path(path))
            if folders.is_project(path.name):
                projects.append(subject)
                continue
            try:
                subjects[binaries.read(path)] = subject
            except Unreadable as fault:
                bad_inputs.append((subject, str(fault)))
    programs = [binary for binary in subjects if binary.kind is Kind.PROGRAM]
    host = programs[0] if len(programs) == 1 and subjects[programs[0]] in named else None
    groups = []
    for inputs in _grouped(list(subjects)):
        subject = subjects[inputs[0]]
        groups.append(Group(subject=subject, inputs=inputs, host=host if subject in named else None))
    return Plan(groups=tuple(groups), projects=tuple(projects), bad_inputs=tuple(bad_inputs))


def useless_options(options: Options, system: System, binaries: Binaries) -> Iterator[Unchecked]:
    """The folders that the user named, and that cannot serve an input for this system."""
    if options.libtorch and not layouts.holds_libraries(options.libtorch.path, binaries.files, system):
        yield Unchecked(what=f"--libtorch {options.libtorch.path}", reason=f"it is no LibTorch for {system.title()}")
    for folder in options.path:
        if not folder.names:
            yield Unchecked(what=f"--path {folder.path}", reason="it is empty, or no folder")


def _members(given: str, binaries: Binaries) -> list[str]:
    if not given or "\0" in given:
        raise Unreadable("is not a path")
    if binaries.files.is_folder(binaries.files.absolute(given)):
        return folders.files_in(given, binaries)
    return [given]


def _grouped(inputs: list[Binary]) -> Iterator[tuple[Binary, ...]]:
    """Programs, then links, then libraries: those that no other input imports first, as they may load the rest."""
    libraries = [binary for binary in inputs if binary.kind is Kind.LIBRARY]
    for binary in inputs:
        if binary.kind is Kind.PROGRAM:
            yield (binary,)
    for system in System:
        objects = [binary for binary in inputs if not binary.is_image and binary.system is system]
        objects.sort(key=lambda binary: (binary.kind is Kind.ARCHIVE, bool(binary.imports)))
        if objects:
            yield (*objects, *(library for library in libraries if library.system is system))
    imported = {name for library in libraries for name in library.libraries}
    for library in sorted(libraries, key=lambda binary: (binary.soname or binary.name).lower() in imported):
        yield (library,)
