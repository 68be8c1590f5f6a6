"""The LibTorches that bear on a graph: the one that loads, the one that was linked, and parts that lie unused."""

from collections.abc import Iterator
from pathlib import Path

from crtcheck import _formats
from crtcheck._libtorch import names
from crtcheck._loader import identity
from crtcheck._loader.disk import Disk
from crtcheck._loader.inspector import Inspector
from crtcheck._model.binary import Kind, System, Unreadable
from crtcheck._model.facts import LibTorch
from crtcheck._model.graph import Copy, Folder, Graph, Module, Origin, Role


class LibTorches:
    def __init__(self, disk: Disk, inspector: Inspector) -> None:
        self._disk, self._inspector = disk, inspector
        self._identities: dict[tuple[Path, ...], LibTorch | None] = {}

    def loaded(self, modules: list[Module]) -> LibTorch | None:
        """c10.dll has no version of its own; where it loads alone, the torch_cpu.dll beside it tells."""
        found = self.identify(modules)
        if not found or found.version or found.system is not System.WINDOWS:
            return found
        whole = self.in_folder(next(m.folder for m in modules if m.path.parent == found.folder), found.system)
        return whole if whole and (whole.flavor, whole.machine) == (found.flavor, found.machine) else found

    def identify(self, modules: list[Module]) -> LibTorch | None:
        key = tuple(sorted(module.path for module in modules if names.stem(module.name) in names.CORE))
        if key not in self._identities:
            self._identities[key] = identity.identify(modules)
        return self._identities[key]

    def in_folder(self, folder: Folder, system: System) -> LibTorch | None:
        files = (self._disk.find(folder.path, names.file_name(core, system)) for core in names.CORE)
        copies = (self._open(path, folder) for path in files if path)
        return self.identify([copy.module for copy in copies if copy.module])

    def _open(self, path: Path, folder: Folder) -> Copy:
        try:
            return Copy(path, folder, self._inspector.module(self._disk.read(path), folder, deep=False))
        except Unreadable as fault:
            return Copy(path, folder, fault=str(fault))

    def linked(self, graph: Graph) -> LibTorch | None:
        loaded, folder = graph.libtorch, next((f for f in graph.folders if f.origin is Origin.PDB), None)
        if not (loaded and folder) or folder.path == loaded.folder:
            return None
        linked = self.in_folder(folder, loaded.system)
        return linked if linked and (linked.version, linked.flavor) != (loaded.version, loaded.flavor) else None

    def idle_backends(self, graph: Graph) -> Iterator[Copy]:
        """The CUDA libraries beside the torch_cpu in use, if nothing would load them."""
        loaded = {names.stem(edge.name): edge.provider for edge in graph.edges}
        cpu, system = loaded.get("torch_cpu"), graph.root.binary.system
        if not cpu or "torch_cuda" in loaded or graph.root.binary.kind is not Kind.PROGRAM:
            return
        present = {
            stem: path
            for stem in names.GPU
            if (path := self._disk.find(cpu.path.parent, names.file_name(stem, system)))
        }
        # Releases 1.8 to 1.13 may split it in two, and then torch_cuda itself is a stub.
        wanted = sorted(present.keys() & {"torch_cuda_cpp", "torch_cuda_cu"}) or ["torch_cuda"]
        idle = [present[stem] for stem in wanted if stem in present and stem not in loaded]
        own = [module.binary for module in graph.modules if module.role is Role.ORDINARY and idle]
        name = ["torch_cuda".encode(code) for code in ("ascii", "utf-16-le")]
        if not any(_formats.find_constant(binary, name) for binary in own):  # it may call LoadLibrary or dlopen
            for path in idle:
                yield self._open(path, cpu.folder) if graph.on_windows else Copy(path, cpu.folder)
