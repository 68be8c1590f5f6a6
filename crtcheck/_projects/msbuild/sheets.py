"""The project files of a run, each parsed once: a solution's projects share their sheets."""

from pathlib import Path

from crtcheck._files.files import Files
from crtcheck._model.binary import Unreadable
from crtcheck._projects.msbuild import elements
from crtcheck._projects.msbuild.elements import Element


class Sheets:
    def __init__(self, files: Files) -> None:
        self.files = files
        self._roots: dict[Path, Element] = {}

    def root(self, file: Path) -> Element:
        if file not in self._roots:
            root = elements.parse(self.files.read_text(file), file)
            if root.tag != "Project":
                raise Unreadable("is XML, but no MSBuild project")
            self._roots[file] = root
        return self._roots[file]
