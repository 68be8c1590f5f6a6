"""The system calls behind `Files`. Each fault becomes an `Unreadable`, or an answer of "no"."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from crtcheck._files.window import Window
from crtcheck._model.binary import Unreadable


class Disk:
    @contextlib.contextmanager
    def open(self, path: Path) -> Iterator[Window]:
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):  # opening a pipe would block
                raise Unreadable("is not a regular file")
            with path.open("rb") as file:
                yield Window(file, 0, status.st_size)
        except (FileNotFoundError, NotADirectoryError):
            raise Unreadable("does not exist") from None
        except OSError as error:
            raise _cannot_be_read(error) from None

    def names(self, folder: Path) -> list[str]:
        try:
            return os.listdir(folder)
        except OSError as error:
            raise _cannot_be_read(error) from None
        except ValueError:
            raise Unreadable("is not a path") from None

    def is_file(self, path: Path) -> bool:
        return os.path.isfile(path)

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(path)

    def real_path(self, path: Path) -> Path:
        return Path(os.path.realpath(path))


def read_own_file(path: Path) -> bytes:
    """A table that comes with crtcheck."""
    return path.read_bytes()


def write_text(file: Path, text: str, *, append: bool = False) -> None:
    """The reports that the user asks for are all that crtcheck writes."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a" if append else "w", encoding="utf-8") as stream:
        stream.write(text)


def _cannot_be_read(error: OSError) -> Unreadable:
    return Unreadable(f"cannot be read ({error.strerror or error})")
