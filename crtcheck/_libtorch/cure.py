"""The one LibTorch that meets all needs of a program. Every finding that offers a download offers this one."""

from dataclasses import replace
from pathlib import Path

from crtcheck._libtorch import downloads, faults
from crtcheck._model.abi import Flavor
from crtcheck._model.binary import System
from crtcheck._model.facts import Needs
from crtcheck._model.libtorch import Cure, LibTorch, Source


def cure_for(needs: Needs, at_hand: LibTorch | None) -> Cure:
    """It keeps all that is right about the one `at_hand`, and prefers a release that needs no rebuild."""
    base = at_hand or _without_any(needs)
    flavor = needs.flavor or base.flavor
    if flavor is Flavor.DEBUG and (needs.is_for_shipping or needs.is_for_python):
        flavor = Flavor.RELEASE
    compute = base.compute
    if needs.cuda and compute == "cpu":
        compute = _compute_in_include_folder(needs, "cu") or "cu*"
    wanted = replace(base, flavor=flavor, machine=needs.machine, compute=compute)
    wanted = replace(wanted, version=_version(wanted, needs.versions))
    if wanted.version != base.version and compute.startswith("cu") and not downloads.urls(wanted):
        wanted = replace(wanted, compute="cu*")  # that release was built for other CUDA versions
    by_import_hints = any(built.by_import_hints for built in needs.built_against.values())
    return Cure(
        libtorch=wanted,
        is_other=at_hand is None or vars(wanted) != vars(at_hand),
        needs_rebuild=not (by_import_hints and wanted.version in needs.versions and flavor is needs.flavor),
    )


def _without_any(needs: Needs) -> LibTorch:
    system = needs.system
    is_pips_default = needs.is_for_python and system is System.LINUX
    return LibTorch(
        folder=Path(),
        system=system,
        machine=needs.machine,
        flavor=Flavor.RELEASE if system is System.WINDOWS else Flavor.CXX11,
        version=None,
        compute="*" if is_pips_default else _compute_in_include_folder(needs, "") or "cpu",
        source=Source.PIP if needs.is_for_python else Source.ZIP,
    )


def _compute_in_include_folder(needs: Needs, prefix: str) -> str:
    computes = (built.compute for built in needs.built_against.values())
    return next((compute for compute in computes if compute and compute.startswith(prefix)), "")


def _version(wanted: LibTorch, suitable: tuple[str, ...]) -> str | None:
    """The one at hand if it suits and works, or else the latest that does."""
    candidates = _candidates(wanted, suitable)
    if not candidates:
        return None
    for version in candidates:
        if _works(replace(wanted, version=version)):
            return version
    fault = faults.fault_of(replace(wanted, version=candidates[0]))
    if fault and fault is not faults.ABORTS:  # for which the advice has more to say
        return fault.cured_in
    return candidates[0]


def _candidates(wanted: LibTorch, suitable: tuple[str, ...]) -> list[str]:
    """The versions that would do, the best first."""
    at_hand = wanted.version
    if at_hand in suitable:
        return [at_hand, *reversed(suitable)]
    if suitable or not at_hand:
        return list(reversed(suitable))
    if wanted.minor and not wanted.release:  # only "2.5" is known of it
        return list(reversed(downloads.patches_of(wanted.minor))) or [at_hand]
    return [at_hand]


def _works(libtorch: LibTorch) -> bool:
    if libtorch.source in (Source.PIP, Source.CONDA) and libtorch.flavor is not Flavor.DEBUG:
        return faults.fault_of(libtorch) is not faults.NO_OPENMP  # pip installs MKL's kernels by itself
    return not faults.fault_of(libtorch) and bool(downloads.urls(replace(libtorch, compute="cpu")))
