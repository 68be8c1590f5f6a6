"""What the user's options add to every scenario."""

from dataclasses import replace
from pathlib import Path

from crtcheck._model.binary import Binary
from crtcheck._model.frozen import frozen
from crtcheck._model.graph import Folder, Module, Origin
from crtcheck._model.scenario import Alternative, Route, SearchOrder


@frozen
class Options:
    """The folders among them are ready to be searched."""

    libtorch: Folder | None = None  # the one that holds its libraries
    debug_libtorch: Folder | None = None  # the same for a Debug input: vcpkg has both flavors
    path: tuple[Folder, ...] = ()
    host: Binary | None = None
    host_is_named: bool = False  # by --host, and not only the one program among the inputs
    host_is_python: bool = False
    configuration: str | None = None
    expects_release: bool = False
    expects_standalone: bool = False
    is_in_a_tree: bool = False
    rival_runtimes: tuple[Path, ...] = ()  # the folders of other packages that have a msvcp140.dll

    @property
    def folders(self) -> list[Folder]:
        """--path tells how the program is started. --libtorch only says which LibTorch is meant."""
        if self.libtorch:
            return [replace(self.libtorch, is_searched=False), *self.path]
        return list(self.path)

    def alternatives(self, search_order: SearchOrder) -> tuple[Alternative, ...]:
        """The search as the real loader does it, which knows nothing of --libtorch."""

        def route(name: str, importer: Module, delayed: bool) -> Route:
            whole = search_order(name, importer, delayed)
            return replace(whole, folders=[folder for folder in whole.folders if folder.is_searched])

        circumstance = "with the search path as it is now"
        return (Alternative(origin=Origin.LIBTORCH_OPTION, route=route, circumstance=circumstance),)
