"""What the walk needs to know about a system's search order."""

from typing import NamedTuple, Protocol

from crtcheck._model.graph import Folder, Module, Skipped


class Options(NamedTuple):
    libtorch: Folder | None = None  # the one that holds its libraries
    path: tuple[Folder, ...] = ()
    expects_release: bool = False
    linked: tuple[Folder, ...] = ()  # in a link: where the DLLs of its import libraries may be


class Route(NamedTuple):
    folders: list[Folder]
    supplied: bool = False  # if none of them has the library, the system or Python does


class Search(Protocol):
    is_extension: bool
    libtorch: Folder | None  # named by the user, or loaded by `import torch`
    skipped: list[Skipped]

    def route(self, name: str, importer: Module) -> Route: ...
