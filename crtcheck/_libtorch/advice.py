"""What to download, in words. No advice leads to a URL that does not exist or to a download known to fail."""

from crtcheck._libtorch import downloads
from crtcheck._model.binary import System
from crtcheck._model.facts import Flavor, LibTorch
from crtcheck._model.report import Fix

USE_RELEASE_RUNTIME = (
    "build Release or RelWithDebInfo with optimisation off (/MD /Od), which debugs well on the Release LibTorch"
)
_MKL_FAULT = "it lacks MKL's kernel DLLs; 2.4.1 is complete"
_FAULTS: dict[tuple[int, ...] | None, str] = {
    (2, 2, 2): _MKL_FAULT,
    (2, 3, 0): _MKL_FAULT,
    (2, 4, 0): "it needs a libomp140 DLL that it lacks; 2.4.1 does not",
}


def aborts_in_debug(libtorch: LibTorch) -> bool:
    """At iterator level 2, 1.12's IListRefIterator fails an assertion in its destructor."""
    return libtorch.flavor is Flavor.DEBUG and (libtorch.version or "").startswith("1.12.")


def download(wanted: LibTorch, then: str) -> list[Fix]:
    """The ways to get `wanted`, or the nearest thing that works. `then` says what to do with it."""
    release = wanted.release
    if wanted.machine == "x86":
        return [Fix("build for x64: there is no 32-bit LibTorch")]
    if aborts_in_debug(wanted):
        reason = " (the Debug 1.12 aborts in where, cat and stack)"
        return [*nearest(wanted, "1.13.1", then + reason), Fix(USE_RELEASE_RUNTIME)]
    if release and wanted.flavor is Flavor.DEBUG and release > downloads.LAST_DEBUG:
        last = ".".join(map(str, downloads.LAST_DEBUG))
        return [Fix(f"{USE_RELEASE_RUNTIME}: there is no Debug download after {last}"), *nearest(wanted, last, then)]
    if wanted.version and not release:
        return [Fix(f"build the {wanted.label} from source, as a nightly or source build has no download; then {then}")]
    return _links(wanted, then) or [from_download_page(wanted.flavor, then)]


def nearest(wanted: LibTorch, version: str, then: str) -> list[Fix]:
    """Another release, which may not have the same CUDA variant."""
    other = wanted._replace(version=version)
    fixes = _links(other, then) or _links(other._replace(compute=wanted.compute[:2] + "*"), then)
    return fixes or [from_download_page(wanted.flavor, then)]


def from_download_page(flavor: Flavor | None, then: str) -> Fix:
    remark = " (Debug downloads end with 2.12.0)" if flavor is Flavor.DEBUG else ""
    return Fix(f"download the {f'{flavor.label} ' if flavor else ''}LibTorch{remark}, {then}", downloads.DOWNLOAD_PAGE)


def _links(wanted: LibTorch, then: str) -> list[Fix]:
    if wanted.release and downloads.is_unconfirmed(wanted.release):
        then += " (this release is newer than crtcheck, so the URL is unconfirmed)"
    if wanted.system is System.WINDOWS and wanted.release in _FAULTS:
        then += f" (beware: {_FAULTS[wanted.release]})"
    return [
        Fix(f"download the {wanted._replace(compute=variant).label}, {then}", url)
        for variant, url in downloads.urls(wanted).items()
    ]
