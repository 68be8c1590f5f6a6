"""A Python environment: its torch, the extensions that need it, and the runtimes that other packages bring."""

import os
from pathlib import Path

from crtcheck._files.files import Files
from crtcheck._formats.binaries import Binaries
from crtcheck._inputs import folders, kinds
from crtcheck._inputs.found import Found
from crtcheck._inputs.visits import visits
from crtcheck._libtorch import layouts, names
from crtcheck._model import limits
from crtcheck._model.binary import Binary, Unreadable
from crtcheck._model.graph import Unchecked


def packages_of(path: Path, files: Files) -> Path | None:
    """The site-packages of an environment, if the folder is one."""
    if path.name.lower() in ("site-packages", "dist-packages"):
        return path
    if not any(name in files.listing(path) for name in ("pyvenv.cfg", "conda-meta", "python.exe")):
        return None
    candidates = files.matching(path, "lib", "site-packages") + files.matching(path, "lib", "python3*", "site-packages")
    return candidates[0] if candidates else None


def find_all(top: str, packages: Path, binaries: Binaries) -> Found:
    files = binaries.files
    found = Found()
    found.is_tree = True
    start = os.path.normpath(os.path.join(top, os.path.relpath(packages, files.absolute(top))))
    runtimes = []
    for visit in visits(start, files, binaries.on_read, limits.TREE_ENTRIES):
        if visit.path.parent == packages and visit.path.name in ("torch", "nvidia"):
            visit.subfolders.clear()
            continue
        for name in sorted(filter(kinds.is_image, visit.file_names)):
            subject = os.path.join(visit.subject, name)
            if name.lower() == "msvcp140.dll":
                runtimes.append(visit.path)
                continue
            try:
                if _needs_torch(binaries.peek(visit.path / name)):
                    found.files.append(subject)
            except Unreadable as fault:
                found.unchecked.append(Unchecked(what=subject, reason=f"it {fault}"))
    torch_folder = os.path.join(start, "torch")
    for root in (torch_folder, top):  # conda-forge keeps the libraries in the environment's own folders
        if layouts.library_folder(files.absolute(root), files):
            (torch,) = folders.libraries_of_libtorch(root, binaries, core_only=True)
            found.files.insert(0, torch)
            found.rival_runtimes[torch] = runtimes
            break
    if not found.files:
        raise Unreadable("is a Python environment without torch, and with no extension that needs it")
    return found


def _needs_torch(binary: Binary) -> bool:
    return any(map(names.is_library, binary.libraries)) or any(map(names.is_symbol, binary.undefined))
