"""Enough of MSBuild's evaluation to learn a project's properties: simple conditions, macros and property sheets."""

import re
from pathlib import Path
from xml.etree import ElementTree

from crtcheck._files.files import Files
from crtcheck._model.binary import Unreadable
from crtcheck._model.graph import Unchecked

_MACRO = re.compile(r"\$\((\w+)\)|%([A-Za-z_]\w{2,})%|%([0-9A-Fa-f]{2})")
_COMPARISON = re.compile(r"\s*'([^']*)'\s*([=!])=\s*'([^']*)'\s*")
_EXISTS = re.compile(r"\s*exists\s*\(\s*'([^']*)'\s*\)\s*", re.IGNORECASE)
_LONGEST_VALUE = 32_767  # that of an environment variable
_MOST_FILES = 100


class Properties:
    def __init__(self, files: Files) -> None:
        self._disk = files
        self.unchecked: list[Unchecked] = []
        self._values = {**files.environment.variables, "PATH": "%PATH%", "LOCALDEBUGGERENVIRONMENT": ""}
        self._fixed: dict[str, str] = {}
        self._files: set[Path] = set()

    def __getitem__(self, name: str) -> str:
        return self._values.get(name.upper(), "")

    def define(self, **values: str) -> None:
        """As on MSBuild's command line: no file overrides these."""
        self._fixed |= {name.upper(): value for name, value in values.items()}

    def read(self, file: Path) -> None:
        if file in self._files or len(self._files) == _MOST_FILES:
            return
        self._files.add(file)
        try:
            project = ElementTree.fromstring(self._disk.read_small_file(file))
        except Unreadable as fault:
            self.unchecked.append(Unchecked(what=str(file), reason=f"it {fault}"))
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            self.unchecked.append(Unchecked(what=str(file), reason=f"it is not XML ({error})"))
        else:
            for element in project:
                self._evaluate(element, file)

    def _evaluate(self, element: ElementTree.Element, file: Path) -> None:
        tag = _tag(element)
        if tag not in ("PropertyGroup", "ImportGroup", "Import") or not self._holds(element, file):
            return
        for child in [element] if tag == "Import" else element:
            if not self._holds(child, file):
                continue
            if tag == "PropertyGroup":
                self._values[_tag(child).upper()] = self._expand(child.text or "", file).strip()
            elif (sheet := self._locate(child.get("Project", ""), file)) and not sheet.name.startswith("Microsoft."):
                self.read(sheet)

    def _holds(self, element: ElementTree.Element, file: Path) -> bool:
        condition = element.get("Condition", "")
        outcomes = [
            [self._test(term, file) for term in re.split(r"(?i)\sand\s", alternative)]
            for alternative in re.split(r"(?i)\sor\s", condition)
        ]
        if any(None in terms for terms in outcomes):
            if any(_tag(inner) == "LocalDebuggerEnvironment" for inner in element.iter()):
                self.unchecked.append(
                    Unchecked(what=f"the debugger's PATH in {file}", reason=f"cannot evaluate {condition}")
                )
            return False
        return any(map(all, outcomes))

    def _test(self, term: str, file: Path) -> bool | None:
        if match := _COMPARISON.fullmatch(term):
            left, right = (re.sub(r"\$\(\w+\)", "", self._expand(match[side], file)).lower() for side in (1, 3))
            return (left == right) == (match[2] == "=")
        if match := _EXISTS.fullmatch(term):
            return bool(self._locate(match[1], file))
        return None if term.strip() else True

    def _locate(self, text: str, file: Path) -> Path | None:
        path = self._expand(text, file)
        return None if "$(" in path or not path else self._disk.locate(path, file.parent)

    def _expand(self, text: str, file: Path) -> str:
        """An unknown macro stays, so that its folder is reported and not guessed."""
        this_file = {"MSBUILDTHISFILEDIRECTORY": f"{file.parent}/"}

        def value(match: re.Match[str]) -> str:
            if match[3]:
                return chr(int(match[3], 16))
            name = (match[1] or match[2]).upper()
            return this_file.get(name) or self._fixed.get(name) or self._values.get(name, match[0])

        return _MACRO.sub(value, text[:_LONGEST_VALUE], count=256)[:_LONGEST_VALUE]


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
