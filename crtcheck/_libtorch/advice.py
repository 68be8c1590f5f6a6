"""What to download, in words. No advice leads to a URL that does not exist or to a download known to fail."""

from dataclasses import replace

from crtcheck._libtorch import downloads, faults, packages
from crtcheck._model.abi import Flavor
from crtcheck._model.libtorch import LibTorch, dotted
from crtcheck._model.report import Fix

USE_RELEASE_RUNTIME = (
    "switch to the Release or RelWithDebInfo configuration, and turn its optimisation off (/Od) to debug in it"
)


def has_no_working_debug(wanted: LibTorch) -> bool:
    """Whether `download` advises the Release runtime, for want of a Debug LibTorch of this release."""
    is_too_new = wanted.flavor is Flavor.DEBUG and (wanted.release or ()) > downloads.LAST_DEBUG
    return is_too_new or faults.fault_of(wanted) is faults.ABORTS


def download(wanted: LibTorch, then: str) -> list[Fix]:
    """The ways to get `wanted`, or the nearest thing that works. `then` says what to do with it."""
    if wanted.machine == "x86":
        return [build_for_x64("it")]
    if commands := packages.install(wanted):
        return commands
    if faults.fault_of(wanted) is faults.ABORTS:
        reason = f" (the Debug 1.12 {faults.ABORTS.symptom})"
        return [*nearest(wanted, faults.ABORTS.cured_in, then + reason), Fix(USE_RELEASE_RUNTIME)]
    if has_no_working_debug(wanted):
        last = dotted(downloads.LAST_DEBUG)
        return [Fix(f"{USE_RELEASE_RUNTIME}: there is no Debug download after {last}"), *nearest(wanted, last, then)]
    if wanted.version and not wanted.release:
        return [Fix(f"build the {wanted.label} from source, as a nightly or source build has no download; then {then}")]
    return _with_urls(wanted, then) or [from_download_page(wanted.flavor, then)]


def build_for_x64(what: str) -> Fix:
    return Fix(f"build {what} for x64: there is no 32-bit LibTorch")


def nearest(wanted: LibTorch, version: str, then: str) -> list[Fix]:
    """Another release, which may not have the same CUDA variant."""
    other = replace(wanted, version=version)
    any_variant = replace(other, compute=wanted.compute[:2] + "*")
    return _with_urls(other, then) or _with_urls(any_variant, then) or [from_download_page(wanted.flavor, then)]


def from_download_page(flavor: Flavor | None, then: str) -> Fix:
    name = f"{flavor.label} LibTorch" if flavor else "LibTorch"
    if flavor is Flavor.DEBUG:
        name += f" (Debug downloads end with {dotted(downloads.LAST_DEBUG)})"
    return Fix(f"download the {name}, {then}", downloads.DOWNLOAD_PAGE)


def _with_urls(wanted: LibTorch, then: str) -> list[Fix]:
    if wanted.release and downloads.is_unconfirmed(wanted.release):
        then += " (this release is newer than crtcheck, so the URL is unconfirmed)"
    if fault := faults.fault_of(wanted):
        then += f" (beware: it {fault.symptom}; {fault.cured_in} does not)"
    fixes = []
    for variant, url in downloads.urls(wanted).items():
        fixes.append(Fix(f"download the {replace(wanted, compute=variant).label}, {then}", url))
    return fixes
