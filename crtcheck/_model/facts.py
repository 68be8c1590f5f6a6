"""What was concluded from a finished graph. It is all that the rules may know."""

from collections.abc import Mapping
from dataclasses import field
from pathlib import Path

from crtcheck._model.abi import Abi, Flavor, Level, Runtime
from crtcheck._model.frozen import frozen
from crtcheck._model.graph import Folder, Graph, Module, Unchecked
from crtcheck._model.libtorch import BuiltAgainst, Cure, LibTorch
from crtcheck._model.project import Setup
from crtcheck._model.scenario import Scenario
from crtcheck._model.unresolved import Unresolved

_UNKNOWN = Abi()


@frozen
class Crossing:
    """An import of C++ names by one Visual C++ module from another."""

    importer: Module
    provider: Module
    ours: Runtime
    theirs: Runtime
    symbols: tuple[str, ...]


@frozen
class Mixture:
    """The signs that the LibTorch libraries of a process come from different downloads."""

    flavored: tuple[Module, ...]  # if their flavors differ: those whose flavor matters
    unsatisfied: tuple[tuple[Module, tuple[str, ...]], ...]  # a library, and the names that it misses in the others


@frozen
class IdleBackends:
    """CUDA libraries that lie beside the LibTorch in use, and that nothing loads."""

    paths: tuple[Path, ...]
    how_to_keep: str


@frozen
class Needs:
    """What the modules that use LibTorch ask of it."""

    users: tuple[Module, ...]
    flavor: Flavor | None
    cuda: bool
    built_against: Mapping[Module, BuiltAgainst]  # of the users that show it
    with_all_names: tuple[str, ...] = ()  # the releases; only looked up if the LibTorch at hand is not the one

    @property
    def versions(self) -> tuple[str, ...]:
        """Those that suit every user, or failing that, the first."""
        known = [built.versions for built in self.built_against.values()]
        if not known:
            return ()
        shared = tuple(version for version in known[0] if all(version in others for others in known))
        return shared or known[0]


@frozen
class Facts:
    """One scenario, its graph, and all that follows from them."""

    scenario: Scenario
    graph: Graph
    abis: Mapping[Module, Abi]  # of the modules, and of the copies that lost to them
    crossings: tuple[Crossing, ...] = ()
    libtorch: LibTorch | None = None
    linked_libtorch: LibTorch | None = None  # only if it differs from the one that loads
    needs: Needs | None = None
    cure: Cure | None = None
    unfinished_folder: Folder | None = None  # searched in vain, though LibTorch is in its lib
    twins: Mapping[Module, Path] = field(default_factory=dict)  # of libraries of the wrong runtime
    rust_modules: frozenset[Module] = frozenset()  # of those that meet a Debug library
    setup: Setup | None = None  # of a built program only where something does not fit
    mixture: Mixture | None = None
    idle_backends: IdleBackends | None = None
    unresolved: Unresolved = field(default_factory=Unresolved)
    unchecked: tuple[Unchecked, ...]

    @property
    def unbuilt(self) -> Setup | None:
        """The setup, if it is what is being checked and it links LibTorch."""
        return self.setup if self.setup and self.setup.uses and not self.scenario.is_built else None

    def runtime(self, module: Module) -> Runtime | None:
        return self.abis.get(module, _UNKNOWN).runtime

    def level(self, module: Module) -> Level | None:
        return self.abis.get(module, _UNKNOWN).level

    def flavor(self, module: Module) -> Flavor | None:
        return self.abis.get(module, _UNKNOWN).flavor
