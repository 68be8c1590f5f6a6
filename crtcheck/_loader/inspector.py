"""Gathers the facts about each file, once however many programs load it."""

import functools
import os
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from crtcheck import _formats
from crtcheck._abi import level, runtime
from crtcheck._abi.runtime_dlls import runtime_dll
from crtcheck._libtorch import names
from crtcheck._loader import windows_dlls
from crtcheck._loader.disk import Disk
from crtcheck._loader.environment import Environment
from crtcheck._model.binary import Binary, Pdb, System, Unreadable
from crtcheck._model.facts import Flavor, Level, Runtime
from crtcheck._model.graph import Folder, Module, Origin, Role


class Facts(NamedTuple):
    runtime: Runtime | None = None
    level: Level | None = None
    pdb: Pdb | None = None
    why_no_level: str = ""


class Inspector:
    def __init__(self, disk: Disk, environment: Environment) -> None:
        self._disk, self._environment = disk, environment
        self._facts: dict[tuple[Path, bool], Facts] = {}

    def module(self, binary: Binary, folder: Folder, parent: Module | None = None, *, deep: bool = True) -> Module:
        """`deep` reads the PDB too, which only pays where C++ objects cross."""
        role = _role(binary, folder, parent)
        facts = Facts() if role in (Role.RUNTIME, Role.SYSTEM) else self.facts(binary, deep=deep)
        return Module(binary, folder, role, facts.runtime, facts.level, parent)

    def facts(self, binary: Binary, *, deep: bool = True) -> Facts:
        key = (binary.path, deep or (binary.path, True) in self._facts)
        if key not in self._facts:
            self._facts[key] = self._of_image(binary, deep) if binary.is_image else _of_units(binary)
        return self._facts[key]

    def _of_image(self, binary: Binary, deep: bool) -> Facts:
        has = functools.partial(_formats.find_constant, binary)
        if binary.system is System.LINUX:
            return Facts(runtime.of_image(binary, None, has))
        # A debug LibTorch's PDBs have gigabytes, and its assertions tell the level as well.
        if names.is_libtorch(binary.path.name):
            found = runtime.of_image(binary, None, has)
            if found and found.flavor is Flavor.DEBUG and (asserted := level.from_assertions(has)):
                return Facts(found, asserted)
        pdb, fault = self._pdb(binary) if deep else (None, "")
        found = runtime.of_image(binary, pdb, has)
        if not (found and found.generation):
            return Facts(found, pdb=pdb)
        seen = level.of_image(binary, found, pdb, has)
        reason = fault or ("its PDB does not tell" if pdb else "no PDB")
        return Facts(found, seen, pdb, "" if seen.observed else reason)

    def _pdb(self, binary: Binary) -> tuple[Pdb | None, str]:
        if not binary.pdb:
            return None, ""
        recorded, fault = binary.pdb.path, ""
        spellings = (PureWindowsPath(recorded).name, f"{binary.path.stem}.pdb")
        candidates = [self._disk.find(binary.path.parent, name) for name in spellings if name.lower().endswith(".pdb")]
        if not any(candidates) or self._environment.windows_folder:
            is_here = os.path.isabs(recorded) and self._environment.is_local(recorded) and os.path.isfile(recorded)
            candidates += [Path(recorded)] if is_here else []
        for path in dict.fromkeys(filter(None, candidates)):
            try:
                return _formats.read_pdb(path, binary.pdb), ""
            except Unreadable as cause:
                fault = fault or f"{path.name} {cause}"
        return None, fault


def _of_units(binary: Binary) -> Facts:
    """An archive's C++ members speak for it; that they agree is the link rules' business."""
    units = sorted(binary.units, key=lambda unit: "RuntimeLibrary" not in unit.settings)
    found = next(filter(None, map(runtime.of_unit, units)), None)
    seen = next(filter(None, map(level.of_unit, units)), None)
    return Facts(found, seen or (found and level.default(found)))


def _role(binary: Binary, folder: Folder, parent: Module | None) -> Role:
    name = binary.path.name.lower()
    is_companion = names.stem(name) in names.COMPANIONS and parent and parent.role is Role.LIBTORCH
    if names.is_libtorch(name) or is_companion:
        return Role.LIBTORCH
    if binary.system is System.LINUX:
        return Role.SYSTEM if folder.origin is Origin.SYSTEM else Role.ORDINARY
    if runtime_dll(name):
        return Role.RUNTIME
    # Windows' own DLLs never use a Visual C++ runtime DLL; one that does only has their name or place.
    runtimes = filter(None, (runtime_dll(entry.library) for entry in binary.imports))
    seems_own = folder.origin is Origin.SYSTEM or (parent and windows_dlls.is_windows(name))
    is_own = seems_own and all(dll.family == "ucrt" and dll.flavor is Flavor.RELEASE for dll in runtimes)
    return Role.SYSTEM if is_own else Role.ORDINARY
