"""LibTorch as pip and conda install it. Their users get a command, and not a zip."""

from dataclasses import replace

from crtcheck._libtorch import downloads
from crtcheck._model.abi import Flavor
from crtcheck._model.binary import System
from crtcheck._model.libtorch import LibTorch, Source
from crtcheck._model.report import Fix

_FIRST_CXX11_WHEEL = (2, 7, 0)


def install(wanted: LibTorch) -> list[Fix]:
    """None where the package manager has no such build, as for Debug."""
    release = wanted.release
    if wanted.source not in (Source.PIP, Source.CONDA) or wanted.flavor is Flavor.DEBUG or not release:
        return []
    if wanted.source is Source.CONDA:
        return [_running(f"conda install pytorch={wanted.version}")]
    if wanted.flavor is Flavor.CXX11 and release < _FIRST_CXX11_WHEEL and wanted.compute != "*":
        return []
    command = f"pip install torch=={wanted.version}"
    if wanted.compute == "*" or (wanted.compute, wanted.system) == ("cpu", System.WINDOWS):  # what PyPI has
        return [_running(command)]
    any_flavor = Flavor.RELEASE if wanted.system is System.WINDOWS else Flavor.CXX11
    variants = downloads.urls(replace(wanted, flavor=any_flavor))
    return [_running(f"{command}+{variant} --index-url {downloads.WHEELS}/{variant}") for variant in variants]


def _running(command: str) -> Fix:
    return Fix(f"run {command}", snippet=command)
