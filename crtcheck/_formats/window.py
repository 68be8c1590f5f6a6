"""Bounds-checked reading from a part of a file."""

import contextlib
import stat
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from crtcheck._model import limits
from crtcheck._model.binary import Unreadable


class Window(NamedTuple):
    file: BinaryIO
    start: int
    size: int

    def require(self, offset: int, size: int) -> None:
        if offset < 0 or size < 0:
            raise damaged("a table has a negative size")
        if offset + size > self.size:
            raise Unreadable(f"is truncated: it has {self.size:,} bytes and needs at least {offset + size:,}")

    def read(self, offset: int, size: int) -> bytes:
        self.require(offset, size)
        self.file.seek(self.start + offset)
        return self.file.read(size)

    def head(self, size: int) -> bytes:
        return self.read(0, min(size, self.size))

    def unpack(self, layout: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(offset, struct.calcsize(layout)))

    def part(self, offset: int, size: int) -> "Window":
        self.require(offset, size)
        return Window(self.file, self.start + offset, size)


@contextlib.contextmanager
def open_window(path: Path) -> Iterator[Window]:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would block
            raise Unreadable("is not a regular file")
        with path.open("rb") as file:
            yield Window(file, 0, status.st_size)
    except (FileNotFoundError, NotADirectoryError):
        raise Unreadable("does not exist") from None
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror or error})") from None
    except MemoryError:
        raise Unreadable("does not fit into the available memory") from None
    except struct.error:
        raise damaged("a record is cut short") from None


def damaged(detail: str) -> Unreadable:
    return Unreadable(f"is damaged: {detail}")


def over_limit(what: str, limit: int) -> Unreadable:
    return Unreadable(f"is past the limit of {limit:,} {what}")


def decode(raw: bytes) -> str:
    return raw.decode(errors="replace")


def name_at(data: Any, offset: int) -> bytes:
    """The NUL-terminated name in bytes or a mapping."""
    end = data.find(b"\0", offset, offset + limits.NAME_BYTES + 1)
    if end >= 0:
        return bytes(data[offset:end])
    if offset + limits.NAME_BYTES < len(data):
        raise over_limit("bytes in a name", limits.NAME_BYTES)
    raise damaged("a name has no end")
