"""What was concluded from the files. Each conclusion keeps its evidence."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from crtcheck._model.binary import System


class Flavor(StrEnum):
    """The choice that decides how std::string is laid out."""

    RELEASE = "release"
    DEBUG = "debug"
    CXX11 = "cxx11"
    PRE_CXX11 = "pre-cxx11"

    @property
    def label(self) -> str:
        return self.title() if self in (Flavor.RELEASE, Flavor.DEBUG) else f"{self}-ABI"


class Runtime(NamedTuple):
    """The C and C++ runtime of a module. Only Visual C++'s has a generation."""

    name: str  # /MD, /MDd, /MT, /MTd, MinGW, msvcrt, or a libstdc++ ABI
    evidence: str
    flavor: Flavor | None = None
    generation: int = 0  # 120 is Visual Studio 2013; 140 is 2015 and all later
    observed: bool = True

    @property
    def static(self) -> bool:
        return self.name.startswith("/MT")

    @property
    def abi(self) -> tuple[Flavor | None, int]:
        return self.flavor, self.generation


class Level(NamedTuple):
    """_ITERATOR_DEBUG_LEVEL. Levels 1 and 2 have one layout, so some evidence cannot tell them apart."""

    values: tuple[int, ...]
    evidence: str
    observed: bool = True
    override: str = ""  # where a level other than the default was set

    @property
    def name(self) -> str:
        return " or ".join(map(str, self.values))

    @property
    def grows_containers(self) -> bool:
        return 0 not in self.values


class LibTorch(NamedTuple):
    folder: Path
    system: System
    machine: str
    flavor: Flavor | None
    version: str | None
    compute: str  # cpu, cu121, rocm6.2; or a glob such as cu12* where the files do not tell

    @property
    def release(self) -> tuple[int, ...] | None:
        """None for a nightly, a source build or an unknown version."""
        parts = (self.version or "").split(".")
        return tuple(map(int, parts)) if len(parts) == 3 and all(map(str.isdecimal, parts)) else None

    @property
    def label(self) -> str:
        words = (self.flavor and self.flavor.label, "LibTorch", self.version, f"({compute_label(self.compute)})")
        return " ".join(filter(None, words))


def compute_label(compute: str) -> str:
    if compute.startswith("cu"):
        digits = compute[2:].rstrip("*")
        return f"CUDA {digits if compute.endswith('*') else f'{digits[:-1]}.{digits[-1:]}'}".strip()
    return compute.rstrip("*").upper().replace("ROCM", "ROCm ").strip()
