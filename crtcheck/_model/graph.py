"""What one process would load, or one link would use."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from crtcheck._model.binary import Binary, System
from crtcheck._model.facts import Flavor, Level, LibTorch, Runtime


class Origin(StrEnum):
    """Why a folder is searched. The values are JSON's `found_by`."""

    INPUT = "input"
    BESIDE = "beside"
    SYSTEM = "system"
    CURRENT = "current-folder"
    LIBTORCH_OPTION = "libtorch-option"
    PATH_OPTION = "path-option"
    DEBUGGER = "debugger"
    PATH = "path"
    PYTHON = "python"
    RPATH = "rpath"
    PDB = "pdb"
    CMAKE = "cmake-cache"
    VARIABLE = "variable"

    @property
    def is_hint(self) -> bool:
        """The loader does not look there."""
        return self is Origin.PDB or self.is_guess

    @property
    def is_guess(self) -> bool:
        """Nothing proves that the program was even linked with what lies there."""
        return self in (Origin.CMAKE, Origin.VARIABLE)


class Folder(NamedTuple):
    path: Path
    origin: Origin
    reason: str  # completes "found ...": "beside the program", "on PATH"
    names: Mapping[str, tuple[str, ...]]  # its entries, by their lower-case spelling

    def __str__(self) -> str:
        return f"{self.path} ({self.reason})"


class Role(Enum):
    ORDINARY = auto()
    LIBTORCH = auto()
    RUNTIME = auto()  # Visual C++'s
    SYSTEM = auto()


@dataclass(frozen=True, eq=False, repr=False)
class Module:
    """A file, in its place in one process or link."""

    binary: Binary
    folder: Folder
    role: Role
    runtime: Runtime | None
    level: Level | None
    parent: "Module | None" = None  # the first module that needs it
    delayed: bool = False  # not needed at start-up
    shadowed: tuple["Copy", ...] = ()

    @property
    def path(self) -> Path:
        return self.binary.path

    @property
    def name(self) -> str:
        return self.binary.path.name

    @property
    def flavor(self) -> Flavor | None:
        return self.runtime.flavor if self.runtime else None

    def ancestry(self) -> Iterator["Module"]:
        module: Module | None = self
        while module:
            yield module
            module = module.parent


class Copy(NamedTuple):
    """A file of the right name that is not the one loaded."""

    path: Path
    folder: Folder
    module: Module | None = None  # None if it was not read
    fault: str = ""  # why it cannot be read


class Edge(NamedTuple):
    importer: Module
    name: str
    symbols: tuple[str, ...] = ()
    delayed: bool = False
    provider: Module | None = None
    supplied: bool = False  # by the system or by Python, and taken on trust
    rejected: tuple[Copy, ...] = ()  # without a provider: the copies that cannot be loaded
    tried: tuple[Folder, ...] = ()
    missing: tuple[str, ...] = ()
    missing_versions: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        return not (self.provider or self.supplied)


class Unbound(NamedTuple):
    """Names that may come from any module, as in ELF and in a link, and that none defines."""

    importer: Module
    symbols: tuple[str, ...]


class Skipped(NamedTuple):
    what: str
    reason: str
    is_routine: bool = False  # it has no bearing on any finding


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """All that the rules may know."""

    inputs: tuple[Module, ...]  # one image, or all the files of a link
    modules: tuple[Module, ...]  # in load order, the inputs first
    edges: tuple[Edge, ...]
    folders: tuple[Folder, ...]
    unbound: tuple[Unbound, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    is_extension: bool = False
    expects_release: bool = False
    libtorch: LibTorch | None = None
    linked_libtorch: LibTorch | None = None  # only if it differs from the one that loads
    rejected_libtorch: LibTorch | None = None  # one for another machine, if none loads
    idle_backends: tuple[Copy, ...] = ()

    @property
    def root(self) -> Module:
        return self.inputs[0]

    @property
    def on_windows(self) -> bool:
        return self.root.binary.system is System.WINDOWS

    @property
    def libtorch_modules(self) -> list[Module]:
        return [module for module in self.modules if module.role is Role.LIBTORCH]
