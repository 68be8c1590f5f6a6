"""The published LibTorch downloads, and their URLs."""

from fnmatch import fnmatchcase

from crtcheck._model.binary import System
from crtcheck._model.facts import Flavor, LibTorch

DOWNLOAD_PAGE = "https://pytorch.org/get-started/locally/"
LAST_DEBUG = (2, 12, 0)

# Minor release: its last patch, its CUDA variants, and the variants that only Linux has. All have "cpu".
_RELEASES = {
    (1, 0): (1, "cu90 cu100", ""),
    (1, 1): (0, "cu90 cu100", ""),
    (1, 2): (0, "cu92 cu100", ""),
    (1, 3): (1, "cu92 cu101", ""),
    (1, 4): (0, "cu92 cu101", ""),
    (1, 5): (1, "cu92 cu101 cu102", ""),
    (1, 6): (0, "cu101 cu102", ""),
    (1, 7): (1, "cu101 cu102 cu110", ""),
    (1, 8): (2, "cu102 cu111", ""),
    (1, 9): (1, "cu102 cu111", ""),
    (1, 10): (2, "cu102 cu113", ""),
    (1, 11): (0, "cu113", "cu102"),
    (1, 12): (1, "cu113 cu116", "cu102 rocm5.1.1"),
    (1, 13): (1, "cu116 cu117", "rocm5.2"),
    (2, 0): (1, "cu117 cu118", "rocm5.4.2"),
    (2, 1): (2, "cu118 cu121", "rocm5.6"),
    (2, 2): (2, "cu118 cu121", "rocm5.7"),
    (2, 3): (1, "cu118 cu121", "rocm6.0"),
    (2, 4): (1, "cu118 cu121 cu124", "rocm6.1"),
    (2, 5): (1, "cu118 cu121 cu124", "rocm6.2"),
    (2, 6): (0, "cu118 cu124 cu126", "rocm6.2.4"),
    (2, 7): (1, "cu118 cu126 cu128", "rocm6.3"),
    (2, 8): (0, "cu126 cu128 cu129", "rocm6.4"),
    (2, 9): (1, "cu126 cu128 cu130", "rocm6.4"),
    (2, 10): (0, "cu126 cu128 cu130", "rocm7.1"),
    (2, 11): (0, "cu126 cu128 cu130", "rocm7.2"),
    (2, 12): (1, "cu126 cu130 cu132", "rocm7.2"),
    (2, 13): (0, "cu126 cu130 cu132", "rocm7.2"),
    (2, 14): (1, "cu126 cu130 cu132", "rocm7.14"),
    (2, 15): (0, "cu132 cu134", ""),
}
_NEWEST = (*max(_RELEASES), _RELEASES[max(_RELEASES)][0])


def is_unconfirmed(release: tuple[int, ...]) -> bool:
    return release > _NEWEST


def urls(wanted: LibTorch) -> dict[str, str]:
    """By variant, each download that fits; past the table, the one that the naming pattern gives."""
    release = wanted.release
    if not (release and wanted.flavor):
        return {}
    variants = (variant for variant in _variants(wanted, release) if fnmatchcase(variant, wanted.compute))
    return {v: _url(wanted, release, v) for v in variants if _has_flavor(wanted.flavor, release, v)}


def _variants(wanted: LibTorch, release: tuple[int, ...]) -> list[str]:
    last_patch, cuda, linux_only = _RELEASES.get((release[0], release[1]), (-1, "", ""))
    if is_unconfirmed(release):
        cuda, linux_only = wanted.compute if wanted.compute[:2] == "cu" and "*" not in wanted.compute else "", ""
    elif release[2] > last_patch:
        return []
    if wanted.machine == "x64":
        return ["cpu", *cuda.split(), *(linux_only.split() if wanted.system is System.LINUX else ())]
    return ["cpu"] if (wanted.system, wanted.machine) == (System.WINDOWS, "arm64") and release >= (2, 7, 0) else []


def _has_flavor(flavor: Flavor, release: tuple[int, ...], variant: str) -> bool:
    match flavor:
        case Flavor.DEBUG:
            return (1, 2, 0) <= release <= LAST_DEBUG
        case Flavor.CXX11:
            return release >= (1, 2, 0)
        case Flavor.PRE_CXX11:
            return release <= ((2, 5, 1) if variant.startswith("rocm") else (2, 6, 0))
    return True


def _url(wanted: LibTorch, release: tuple[int, ...], variant: str) -> str:
    if wanted.system is System.WINDOWS:
        prefix = "win-arm64-" if wanted.machine == "arm64" else "win-"
    else:  # the plain name meant the old ABI up to 2.6, and means the new one from 2.8
        prefix = "cxx11-abi-" if wanted.flavor is Flavor.CXX11 and release < (2, 8, 0) else ""
    debug = "debug-" if wanted.flavor is Flavor.DEBUG else ""
    first_with_suffix = (1, 5, 1) if wanted.system is System.WINDOWS else (1, 3, 0)
    is_default_cuda = release < (1, 8, 1) and variant == ("cu101" if release < (1, 5, 0) else "cu102")
    suffix = "" if release < first_with_suffix or is_default_cuda else f"%2B{variant}"
    folder = f"lts/1.8/{variant}" if release == (1, 8, 2) else variant
    name = f"libtorch-{prefix}shared-with-deps-{debug}{wanted.version}{suffix}.zip"
    return f"https://download.pytorch.org/libtorch/{folder}/{name}"
