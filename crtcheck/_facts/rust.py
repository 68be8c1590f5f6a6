"""Rust always uses the Release runtime, even in Cargo's debug profile, so it cannot be told to follow a library."""

from collections.abc import Sequence

from crtcheck._formats.binaries import Binaries
from crtcheck._model.abi import Flavor
from crtcheck._model.facts import Crossing
from crtcheck._model.graph import Module


def meeting_a_debug_library(crossings: Sequence[Crossing], binaries: Binaries) -> frozenset[Module]:
    importers = set()
    for crossing in crossings:
        if (crossing.ours.flavor, crossing.theirs.flavor) == (Flavor.RELEASE, Flavor.DEBUG):
            importers.add(crossing.importer)
    return frozenset(module for module in importers if _is_rust(module, binaries))


def _is_rust(module: Module, binaries: Binaries) -> bool:
    for folder in module.path.parents[:4]:
        if folder.name.lower() == "target" and binaries.files.find(folder.parent, "Cargo.toml"):
            return True
    return binaries.has_constant(module.binary, [b"/rustc/"])
