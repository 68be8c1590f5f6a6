"""From the inputs of one process or link to its graph."""

import dataclasses
from collections.abc import Sequence

from crtcheck._loader import hints
from crtcheck._loader.disk import Disk
from crtcheck._loader.environment import Environment
from crtcheck._loader.inspector import Inspector
from crtcheck._loader.libtorches import LibTorches
from crtcheck._loader.search import Options, Search
from crtcheck._loader.unknowns import unknowns
from crtcheck._loader.walk import Walk
from crtcheck._model.binary import Binary, Kind, System
from crtcheck._model.graph import Graph, Module, Origin, Role, Skipped, Unbound


class Builder:
    def __init__(self, options: Options, disk: Disk, environment: Environment) -> None:
        self._options, self._disk, self._environment = options, disk, environment
        self._inspector = Inspector(disk, environment)
        self._libtorches = LibTorches(disk, self._inspector)

    def graph(self, binaries: Sequence[Binary]) -> Graph:
        """`binaries` is one image, or the files of a link with an object or archive first."""
        inputs = [self._inspector.module(b, self._disk.folder(b.path.parent, Origin.INPUT, "named")) for b in binaries]
        skipped: list[Skipped] = []
        search = self._search(inputs[0], self._options if binaries[0].is_image else self._link_options(inputs, skipped))
        walk = Walk(inputs, search, self._disk, self._inspector)
        unbound = _bind(walk, search, inputs)
        libtorch = self._libtorches.loaded([module for module in walk.modules if module.role is Role.LIBTORCH])
        if not (libtorch or binaries[0].is_image) and search.libtorch:
            libtorch = self._libtorches.in_folder(search.libtorch, binaries[0].system)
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
        unknown = unknowns(graph, self._options, self._disk, self._inspector)
        return dataclasses.replace(
            graph,
            skipped=tuple(dict.fromkeys([*unknown, *skipped, *search.skipped])),
            linked_libtorch=self._libtorches.linked(graph),
            rejected_libtorch=self._libtorches.identify(rejected),
            idle_backends=tuple(self._libtorches.idle_backends(graph)),
        )

    def _search(self, root: Module, options: Options) -> Search:
        if root.binary.system is System.LINUX:
            from crtcheck._loader.linux import LinuxSearch

            return LinuxSearch(root, options, self._disk, self._environment)
        from crtcheck._loader.windows import WindowsSearch

        return WindowsSearch(root, self._inspector.facts(root.binary).pdb, options, self._disk, self._environment)

    def _link_options(self, inputs: list[Module], skipped: list[Skipped]) -> Options:
        """A linked library's folder is searched for its DLL, and may be LibTorch's."""
        paths = list(dict.fromkeys(module.path.parent for module in inputs if module.binary.kind is not Kind.OBJECT))
        paths += [folder for path in paths if (folder := self._disk.find(path, "..", "bin"))]
        linked = tuple(self._disk.folder(path, Origin.BESIDE, "beside the linked library") for path in paths)
        libtorch = next((folder for folder in linked if self._disk.libtorch_folder(folder.path) == folder.path), None)
        libtorch = self._options.libtorch or libtorch
        if not libtorch:
            root = inputs[0].binary
            hinted = hints.folders(root.path, None, root.system, self._disk, self._environment, skipped)
            libtorch = hinted[0] if hinted else None
        return self._options._replace(libtorch=libtorch, linked=linked)


def _bind(walk: Walk, search: Search, inputs: list[Module]) -> list[Unbound]:
    root = inputs[0].binary
    if root.is_image and root.system is System.WINDOWS:
        return []  # each import names its DLL, so the walk has bound it
    from crtcheck._loader import binding

    if root.is_image:
        return binding.bind_elf(walk, search)
    return binding.bind_link(walk, search, [module for module in inputs if not module.binary.is_image])
