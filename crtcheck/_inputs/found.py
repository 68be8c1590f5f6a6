"""What the paths of a request stand for, before any of it is read."""

from pathlib import Path

from crtcheck._model.graph import Unchecked


class Found:
    """Each file is listed as the user would name it."""

    def __init__(self) -> None:
        self.files: list[str] = []  # images, and the objects and archives of one link
        self.links: list[list[str]] = []  # in a tree, the objects of each folder
        self.projects: list[str] = []
        self.unchecked: list[Unchecked] = []
        self.is_tree = False
        self.rival_runtimes: dict[str, list[Path]] = {}  # for an environment's torch: other packages' msvcp140.dll
