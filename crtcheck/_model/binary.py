"""What one file says about itself."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import NamedTuple, Protocol


class Unreadable(Exception):
    """The message is the cause, worded to follow the file's name: "is truncated"."""


class System(StrEnum):
    WINDOWS = "windows"
    LINUX = "linux"


class Kind(Enum):
    PROGRAM = auto()
    LIBRARY = auto()
    OBJECT = auto()
    ARCHIVE = auto()


class Exports(Protocol):
    """Symbols are spelled `name`, `#ordinal` (PE) or `name@VERSION` (ELF)."""

    def __contains__(self, symbol: str, /) -> bool: ...

    def __iter__(self) -> Iterator[str]: ...


class Literals(Protocol):
    """Whether an image has any of these strings among its constants."""

    def __call__(self, needles: Iterable[bytes], /) -> object: ...


class Import(NamedTuple):
    library: str
    symbols: tuple[str, ...] = ()  # PE only: ELF does not say which library a symbol is from
    delayed: bool = False
    versions: tuple[str, ...] = ()  # ELF symbol versions, such as GLIBC_2.34


class PdbLink(NamedTuple):
    path: str
    guid: bytes
    age: int


class Pdb(NamedTuple):
    string_sizes: frozenset[int]
    command_lines: tuple[tuple[str, str], ...]  # source file, compiler arguments
    libraries: tuple[str, ...]  # as the linker was given them


class Unit(NamedTuple):
    """A COFF object, alone or in an archive."""

    member: str  # empty when alone
    machine: str
    settings: Mapping[str, str]  # /FAILIFMISMATCH
    default_libraries: tuple[str, ...]


class LinkSymbols(NamedTuple):
    """The C++ names of an object or archive."""

    defined: frozenset[str] = frozenset()
    undefined: tuple[str, ...] = ()
    mentioned: tuple[str, ...] = ()  # a /GL object does not say which of the two a name is
    hidden_by: str = ""  # the compiler option that keeps the real table from us


class Binary(NamedTuple):
    path: Path
    system: System
    kind: Kind
    machine: str
    imports: tuple[Import, ...] = ()
    exports: Exports = frozenset[str]()
    constants: tuple[range, ...] = ()  # the file offsets that hold string literals
    # PE images
    forwarders: Mapping[str, str] = {}  # symbol -> "DLL.symbol"
    linker: tuple[int, int] = (0, 0)
    file_version: tuple[int, int] | None = None
    pdb: PdbLink | None = None
    # ELF images
    soname: str = ""
    interpreter: str = ""
    rpath: tuple[str, ...] = ()
    runpath: tuple[str, ...] = ()
    undefined: tuple[str, ...] = ()  # without the weak ones
    versions: frozenset[str] = frozenset()
    # Objects and archives
    units: tuple[Unit, ...] = ()
    bitcode: tuple[str, ...] = ()  # the members that only LLVM can read

    @property
    def is_image(self) -> bool:
        return self.kind in (Kind.PROGRAM, Kind.LIBRARY)

    def imported_from(self, library: str) -> tuple[str, ...]:
        return tuple(name for entry in self.imports if entry.library.lower() == library for name in entry.symbols)

    def runs_on(self, machine: str) -> bool:
        """ARM64X files hold code for two machines, and .NET's AnyCPU files and bitcode for none."""
        pair = {self.machine, machine}
        return len(pair) == 1 or "any" in pair or pair in ({"arm64x", "arm64"}, {"arm64x", "x64"})
