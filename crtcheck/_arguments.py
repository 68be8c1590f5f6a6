"""Validates what the caller asks for, alike for the command and for `check`."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from crtcheck._loader.disk import Disk
from crtcheck._loader.search import Options
from crtcheck._model.graph import Origin
from crtcheck._model.report import Finding, UsageError
from crtcheck._rules.table import RULES, Rule

FAIL_ON = ("error", "warning", "never")
_Path = str | os.PathLike[str]


class Request(NamedTuple):
    paths: tuple[str, ...]
    libtorch: str | None
    path: tuple[str, ...]
    expects_release: bool
    fail_on: str
    ignore: tuple[tuple[str, str], ...]  # rule, glob

    def options(self, disk: Disk, base: Path) -> Options:
        path = tuple(disk.folder(base / entry, Origin.PATH_OPTION, "through --path") for entry in self.path)
        if self.libtorch is None:
            return Options(None, path, self.expects_release)
        named = Path(os.path.normpath(base / self.libtorch))
        if not (folder := disk.libtorch_folder(named)):
            cause = "is a file, not an unpacked folder" if os.path.exists(named) else "does not exist"
            cause = "holds no LibTorch (no c10 library in it or in its lib)" if os.path.isdir(named) else cause
            raise UsageError(f"--libtorch {self.libtorch} {cause}")
        return Options(disk.folder(folder, Origin.LIBTORCH_OPTION, "through --libtorch"), path, self.expects_release)

    def ignores(self, finding: Finding, separate: Iterable[str]) -> bool:
        """Ignoring one of the `separate` files must not hide the others."""
        globs = [glob for rule, glob in self.ignore if rule == finding.rule]
        names = (os.path.basename(file).lower() for file in finding.files)
        matched = {name for name in names if any(fnmatchcase(name, glob) for glob in globs)}
        faults = {name.lower() for name in separate}
        return bool(matched) and not matched < faults


def request(
    paths: _Path | Iterable[_Path],
    libtorch: _Path | None,
    path: _Path | Iterable[_Path],
    expect: str | None,
    fail_on: str,
    ignore: str | Iterable[str],
) -> Request:
    if expect not in (None, "release"):
        raise UsageError(f"expect takes only release, not {expect}")
    if fail_on not in FAIL_ON:
        raise UsageError(f"fail_on is one of {', '.join(FAIL_ON)}, not {fail_on}")
    if not (inputs := _texts(paths)):
        raise UsageError("name a program, a library, an object file or a folder; see --help")
    patterns = (pattern.partition(":") for pattern in _texts(ignore))
    ignored = tuple((rule(name).name, glob.lower() or "*") for name, _, glob in patterns)
    return Request(
        inputs, None if libtorch is None else os.fspath(libtorch), _texts(path), bool(expect), fail_on, ignored
    )


def rule(name: str) -> Rule:
    if name not in RULES:
        raise UsageError(f"there is no rule {name}; the rules are {', '.join(RULES)}")
    return RULES[name]


def _texts(given: _Path | Iterable[_Path]) -> tuple[str, ...]:
    return (os.fspath(given),) if isinstance(given, str | os.PathLike) else tuple(os.fspath(item) for item in given)
