"""From the paths on the command line to the processes and links that they stand for."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from crtcheck import _formats
from crtcheck._loader.build import Builder
from crtcheck._loader.disk import Disk
from crtcheck._model.binary import Binary, Kind, System, Unreadable
from crtcheck._model.graph import Graph

# A file with such a name must be a binary, and is reported if it is not. Others count only by their content.
_IMAGE_NAME = re.compile(r".*\.(exe|dll|pyd|so(\.\d+)+)", re.IGNORECASE)


class BadInput(NamedTuple):
    subject: str
    cause: str


def graphs(paths: Iterable[str], builder: Builder, disk: Disk, base: Path) -> Iterator[tuple[str, Graph] | BadInput]:
    """Each graph with the input that it is reported under."""
    subjects: dict[Path, str] = {}
    binaries: list[Binary] = []
    broken: dict[Path, BadInput] = {}
    for given in paths:
        try:
            files = _files(given, base, disk)
        except Unreadable as fault:
            yield BadInput(given, str(fault))
            continue
        for subject in files:
            path = Path(os.path.normpath(base / subject))
            if disk.real_path(path) not in subjects:
                subjects[disk.real_path(path)] = subject
                try:
                    binaries.append(disk.read(path))
                except Unreadable as fault:
                    broken[path] = BadInput(subject, str(fault))
    yield from broken.values()
    loaded: set[Path] = set()
    for group in _groups(binaries):
        subject = subjects[real := disk.real_path(group[0].path)]
        if group[0].kind is Kind.LIBRARY and real in loaded:
            continue
        try:
            graph = builder.graph(group)
        except Unreadable as fault:
            yield BadInput(subject, str(fault))
        else:
            loaded.update(disk.real_path(module.path) for module in graph.modules)
            yield subject, graph


def _groups(binaries: list[Binary]) -> Iterator[list[Binary]]:
    """Programs, then links, then libraries: those that no other input imports first, as they may load the rest."""
    yield from ([binary] for binary in binaries if binary.kind is Kind.PROGRAM)
    libraries = [binary for binary in binaries if binary.kind is Kind.LIBRARY]
    for system in System:
        if objects := [binary for binary in binaries if not binary.is_image and binary.system is system]:
            objects.sort(key=lambda binary: (binary.kind is Kind.ARCHIVE, bool(binary.imports)))
            yield [*objects, *(library for library in libraries if library.system is system)]
    imported = {entry.library.lower() for library in libraries for entry in library.imports}
    yield from ([library] for library in sorted(libraries, key=lambda b: (b.soname or b.path.name).lower() in imported))


def _files(given: str, base: Path, disk: Disk) -> list[str]:
    if not given or "\0" in given:
        raise Unreadable("is not a path")
    if not os.path.isdir(base / given):
        return [given]
    if not os.access(base / given, os.R_OK):
        raise Unreadable("cannot be read (Permission denied)")
    images, objects = _contents(given, base, disk)
    is_pips_torch = {"__init__.py", "version.py"} <= disk.listing(base / given).keys()  # it has an extension of its own
    if (is_pips_torch or not (images or objects)) and (lib := disk.libtorch_folder(base / given)):
        images, _ = _contents(os.path.normpath(os.path.join(given, os.path.relpath(lib, base / given))), base, disk)
    if not (images or objects):
        raise Unreadable("holds no programs, shared libraries or object files (subfolders are not searched)")
    return images or objects


def _contents(folder: str, base: Path, disk: Disk) -> tuple[list[str], list[str]]:
    """The images and the objects. Never the archives: foo.lib beside food.lib is normal."""
    images, objects = [], []
    for name in sorted(name for spellings in disk.listing(base / folder).values() for name in spellings):
        path = os.path.join(folder, name)
        kind = _formats.guess_kind(base / path)
        if kind is Kind.LIBRARY or (_IMAGE_NAME.fullmatch(name) and os.path.isfile(base / path)):
            images.append(path)
        elif kind is Kind.OBJECT and not name.lower().endswith((".exp", ".iobj")):
            objects.append(path)
    return images, objects
