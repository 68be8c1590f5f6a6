"""From the inputs of one process or link to its graph."""

import collections
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from crtcheck import _formats, _symbols
from crtcheck._libtorch import identity, names
from crtcheck._loader import hints
from crtcheck._loader.disk import Disk
from crtcheck._loader.environment import Environment
from crtcheck._loader.inspector import Inspector
from crtcheck._loader.search import Options, Search
from crtcheck._loader.walk import Walk
from crtcheck._model.binary import Binary, Kind, System, Unreadable
from crtcheck._model.facts import LibTorch
from crtcheck._model.graph import Copy, Folder, Graph, Module, Origin, Role, Skipped, Unbound


class Builder:
    def __init__(self, options: Options, disk: Disk, environment: Environment) -> None:
        self._options, self._disk, self._environment = options, disk, environment
        self._inspector = Inspector(disk, environment)
        self._identities: dict[tuple[Path, ...], LibTorch | None] = {}

    def graph(self, binaries: Sequence[Binary]) -> Graph:
        """`binaries` is one image, or the files of a link with an object or archive first."""
        inputs = [self._inspector.module(b, self._disk.folder(b.path.parent, Origin.INPUT, "named")) for b in binaries]
        search = self._search(inputs)
        walk = Walk(inputs, search, self._disk, self._inspector)
        unbound = _bind(walk, search, inputs)
        libtorch = self._loaded([module for module in walk.modules if module.role is Role.LIBTORCH])
        if not (libtorch or binaries[0].is_image) and search.libtorch:
            libtorch = self._identify_folder(search.libtorch, binaries[0].system)
        graph = Graph(
            tuple(inputs),
            tuple(walk.modules),
            tuple(walk.edges),
            tuple(walk.folders.values()),
            tuple(unbound),
            is_extension=search.is_extension,
            expects_release=self._options.expects_release,
            libtorch=libtorch,
        )
        rejected = [copy.module for edge in walk.edges if edge.failed for copy in edge.rejected[:1] if copy.module]
        return dataclasses.replace(
            graph,
            skipped=tuple(dict.fromkeys([*self._unknowns(graph), *search.skipped])),
            linked_libtorch=self._linked(graph),
            rejected_libtorch=self._identify(rejected),
            idle_backends=tuple(self._idle_backends(graph)),
        )

    def _search(self, inputs: list[Module]) -> Search:
        root = inputs[0]
        options = self._options if root.binary.is_image else self._link_options(inputs)
        if root.binary.system is System.LINUX:
            from crtcheck._loader.linux import LinuxSearch

            return LinuxSearch(root, options, self._disk, self._environment)
        from crtcheck._loader.windows import WindowsSearch

        return WindowsSearch(root, self._inspector.facts(root.binary).pdb, options, self._disk, self._environment)

    def _link_options(self, inputs: list[Module]) -> Options:
        """A linked library's folder is searched for its DLL, and may be LibTorch's."""
        paths = list(dict.fromkeys(module.path.parent for module in inputs if module.binary.kind is not Kind.OBJECT))
        paths += [folder for path in paths if (folder := self._disk.find(path, "..", "bin"))]
        linked = tuple(self._disk.folder(path, Origin.BESIDE, "beside the linked library") for path in paths)
        libtorch = next((folder for folder in linked if self._disk.libtorch_folder(folder.path) == folder.path), None)
        libtorch = self._options.libtorch or libtorch
        if not libtorch:
            root = inputs[0].binary
            libtorch = next(iter(hints.folders(root.path, None, root.system, self._disk, self._environment, [])), None)
        return self._options._replace(libtorch=libtorch, linked=linked)

    def _loaded(self, modules: list[Module]) -> LibTorch | None:
        """c10.dll has no version of its own; where it loads alone, the torch_cpu.dll beside it tells."""
        found = self._identify(modules)
        if not found or found.version or found.system is not System.WINDOWS:
            return found
        whole = self._identify_folder(next(m.folder for m in modules if m.path.parent == found.folder), found.system)
        return whole if whole and (whole.flavor, whole.machine) == (found.flavor, found.machine) else found

    def _identify(self, modules: list[Module]) -> LibTorch | None:
        key = tuple(sorted(module.path for module in modules if names.stem(module.name) in names.CORE))
        if key not in self._identities:
            self._identities[key] = identity.identify(modules)
        return self._identities[key]

    def _identify_folder(self, folder: Folder, system: System) -> LibTorch | None:
        files = (self._disk.find(folder.path, names.file_name(core, system)) for core in names.CORE)
        copies = (self._open(path, folder) for path in files if path)
        return self._identify([copy.module for copy in copies if copy.module])

    def _open(self, path: Path, folder: Folder) -> Copy:
        try:
            return Copy(path, folder, self._inspector.module(self._disk.read(path), folder, deep=False))
        except Unreadable as fault:
            return Copy(path, folder, fault=str(fault))

    def _linked(self, graph: Graph) -> LibTorch | None:
        loaded, folder = graph.libtorch, next((f for f in graph.folders if f.origin is Origin.PDB), None)
        if not (loaded and folder) or folder.path == loaded.folder:
            return None
        linked = self._identify_folder(folder, loaded.system)
        return linked if linked and (linked.version, linked.flavor) != (loaded.version, loaded.flavor) else None

    def _idle_backends(self, graph: Graph) -> Iterator[Copy]:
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

    def _unknowns(self, graph: Graph) -> Iterator[Skipped]:
        named, system = self._options.libtorch, graph.root.binary.system
        if named and not self._disk.libtorch_folder(named.path, system):
            yield Skipped(f"--libtorch {named.path}", f"it is no LibTorch for {system.title()}")
        for folder in self._options.path:
            if not folder.names:
                yield Skipped(f"--path {folder.path}", "it is empty, or no folder")
        for module in graph.inputs:
            if members := module.binary.bitcode:
                what = module.name if module.binary.kind is Kind.OBJECT else f"{len(members)} members of {module.name}"
                yield Skipped(what, "LLVM bitcode cannot be read")
        edges = (edge for edge in graph.edges if edge.provider and edge.provider.level and edge.importer.level)
        sides = (s for e in edges if any(map(_symbols.is_cpp, e.symbols)) for s in (e.importer, e.provider) if s)
        by_reason = collections.defaultdict(list)
        for side in dict.fromkeys(sides):
            # An official LibTorch has the default level.
            if side.role is Role.ORDINARY and (reason := self._inspector.facts(side.binary).why_no_level):
                by_reason[reason].append(side.name)
        for reason, files in by_reason.items():
            what = " and ".join(files) if len(files) <= 2 else f"{files[0]} and {len(files) - 1} more"
            yield Skipped(f"the iterator level of {what}", reason, is_routine=True)


def _bind(walk: Walk, search: Search, inputs: list[Module]) -> list[Unbound]:
    root = inputs[0].binary
    if root.is_image and root.system is System.WINDOWS:
        return []  # each import names its DLL, so the walk has bound it
    from crtcheck._loader import binding

    if root.is_image:
        return binding.bind_elf(walk, search)
    return binding.bind_link(walk, search, [module for module in inputs if not module.binary.is_image])
