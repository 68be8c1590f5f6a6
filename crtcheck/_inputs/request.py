"""What the caller asks for, alike for the command and for `check`."""

import os
from collections.abc import Iterable

from crtcheck._files.files import Files
from crtcheck._libtorch import layouts
from crtcheck._model.frozen import frozen
from crtcheck._model.graph import Folder, Origin
from crtcheck._model.report import UsageError
from crtcheck._scenarios.options import Options

FAIL_ON = ("error", "warning", "never")
EXPECT = ("release",)
PathLike = str | os.PathLike[str]


@frozen
class Request:
    """The options as text."""

    paths: tuple[str, ...]
    libtorch: str | None = None
    path: tuple[str, ...] = ()
    expect: str | None = None
    fail_on: str = "error"
    ignore: tuple[str, ...] = ()

    def validate(self) -> None:
        if self.expect not in (None, *EXPECT):
            raise UsageError(f"expect takes only {' or '.join(EXPECT)}, not {self.expect}")
        if self.fail_on not in FAIL_ON:
            raise UsageError(f"fail_on is one of {', '.join(FAIL_ON)}, not {self.fail_on}")
        if not self.paths:
            raise UsageError("name a program, a library, an object file or a folder; see --help")


def texts(given: PathLike | Iterable[PathLike]) -> tuple[str, ...]:
    """One path or several, as several."""
    if isinstance(given, str | os.PathLike):
        return (os.fspath(given),)
    return tuple(os.fspath(item) for item in given)


def options_of(request: Request, files: Files) -> Options:
    folders = [files.folder(files.absolute(entry), Origin.PATH_OPTION, "through --path") for entry in request.path]
    return Options(
        libtorch=None if request.libtorch is None else _libtorch_folder(request.libtorch, files),
        path=tuple(folders),
        expects_release=request.expect is not None,
    )


def _libtorch_folder(given: str, files: Files) -> Folder:
    path = files.absolute(given)
    if folder := layouts.library_folder(path, files):
        return files.folder(folder, Origin.LIBTORCH_OPTION, "through --libtorch")
    if files.is_folder(path):
        raise UsageError(f"--libtorch {given} holds no LibTorch (no c10 library in it or in its lib)")
    if files.is_file(path):
        raise UsageError(f"--libtorch {given} is a file, not an unpacked folder")
    raise UsageError(f"--libtorch {given} does not exist")
