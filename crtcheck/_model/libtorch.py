"""One LibTorch: one that lies on the disk, or one that is wanted."""

from pathlib import Path

from crtcheck._model.abi import Flavor
from crtcheck._model.binary import System
from crtcheck._model.frozen import frozen

Release = tuple[int, ...]  # (2, 5, 1)


@frozen
class LibTorch:
    """A build of LibTorch, and the folder of its libraries."""

    folder: Path
    system: System
    machine: str
    flavor: Flavor | None
    version: str | None
    compute: str  # cpu, cu121, rocm6.2; or a glob such as cu12* where the files do not tell

    @property
    def release(self) -> Release | None:
        """None for a nightly, a source build or an unknown version."""
        parts = (self.version or "").split(".")
        if len(parts) == 3 and all(part.isdecimal() for part in parts):
            return tuple(map(int, parts))
        return None

    @property
    def label(self) -> str:
        """As in "Debug LibTorch 2.5.1 (CUDA 12.1)"."""
        words = ["LibTorch"]
        if self.flavor:
            words.insert(0, self.flavor.label)
        if self.version:
            words.append(self.version)
        words.append(f"({compute_label(self.compute)})")
        return " ".join(words)


def dotted(release: Release) -> str:
    return ".".join(map(str, release))


def compute_label(compute: str) -> str:
    """As in "CPU", "CUDA 12.1", "CUDA 12" or "ROCm 6.2"."""
    if not compute.startswith("cu"):
        return compute.rstrip("*").upper().replace("ROCM", "ROCm ").strip()
    digits = compute.removeprefix("cu")
    if digits.endswith("*"):
        return f"CUDA {digits[:-1]}".strip()
    return f"CUDA {digits[:-1]}.{digits[-1:]}"
