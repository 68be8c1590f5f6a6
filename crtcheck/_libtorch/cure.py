"""The one LibTorch that meets all needs of a program. Every finding that offers a download offers this one."""

from dataclasses import replace
from pathlib import Path

from crtcheck._libtorch import downloads, faults
from crtcheck._model.abi import Flavor
from crtcheck._model.binary import System
from crtcheck._model.facts import Needs
from crtcheck._model.libtorch import Cure, LibTorch, Source
from crtcheck._model.scenario import Scenario


def cure_for(needs: Needs, at_hand: LibTorch | None, scenario: Scenario) -> Cure:
    """It keeps all that is right about the one `at_hand`, and prefers a release that needs no rebuild."""
    base = at_hand or _without_any(needs, scenario)
    flavor = needs.flavor or base.flavor
    if flavor is Flavor.DEBUG and (scenario.expects_release or scenario.is_python):
        flavor = Flavor.RELEASE
    compute = base.compute
    if needs.cuda and compute == "cpu":
        compute = _compute_in_include_folder(needs, "cu") or "cu*"
    wanted = replace(base, flavor=flavor, machine=scenario.machine, compute=compute)
    wanted = replace(wanted, version=_version(wanted, needs.versions))
    if wanted.version != base.version and compute.startswith("cu") and not downloads.urls(wanted):
        wanted = replace(wanted, compute="cu*")  # that release was built for other CUDA versions
    by_hints = any(built.by_hints for built in needs.built_against.values())
    return Cure(
        libtorch=wanted,
        is_other=at_hand is None or (wanted.label, wanted.machine) != (at_hand.label, at_hand.machine),
        needs_rebuild=not (by_hints and wanted.version in needs.versions and flavor is needs.flavor),
    )


def _without_any(needs: Needs, scenario: Scenario) -> LibTorch:
    system = scenario.root.system
    is_pips_default = scenario.is_python and system is System.LINUX
    return LibTorch(
        folder=Path(),
        system=system,
        machine=scenario.machine,
        flavor=Flavor.RELEASE if system is System.WINDOWS else Flavor.CXX11,
        version=None,
        compute="*" if is_pips_default else _compute_in_include_folder(needs, "") or "cpu",
        source=Source.PIP if scenario.is_python else Source.ZIP,
    )


def _compute_in_include_folder(needs: Needs, prefix: str) -> str:
    computes = (built.compute for built in needs.built_against.values())
    return next((compute for compute in computes if compute and compute.startswith(prefix)), "")


def _version(wanted: LibTorch, suitable: tuple[str, ...]) -> str | None:
    """The one at hand if it suits and works, or else the latest that does."""
    at_hand = wanted.version
    if not suitable and at_hand and not wanted.release and wanted.minor:  # only "2.5" is known of it
        suitable = downloads.patches_of(wanted.minor)
    if at_hand and (at_hand in suitable or not suitable):
        suitable = (*suitable, at_hand)
    if not suitable:
        return None
    for version in reversed(suitable):
        if _works(replace(wanted, version=version)):
            return version
    fault = faults.fault_of(replace(wanted, version=suitable[-1]))
    if fault and fault is not faults.ABORTS:  # for which the advice has more to say
        return fault.cured_in
    return suitable[-1]


def _works(libtorch: LibTorch) -> bool:
    if libtorch.source in (Source.PIP, Source.CONDA) and libtorch.flavor is not Flavor.DEBUG:
        return faults.fault_of(libtorch) is not faults.NO_OPENMP  # pip installs MKL's kernels by itself
    return not faults.fault_of(libtorch) and bool(downloads.urls(replace(libtorch, compute="cpu")))
