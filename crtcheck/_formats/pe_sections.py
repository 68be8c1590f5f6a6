"""A mapped PE image, addressed as the loader addresses it."""

import bisect
import mmap
from enum import IntEnum
from typing import Any, NamedTuple

from crtcheck._formats.window import Window, damaged, name_at


class Directory(IntEnum):
    EXPORTS = 0
    IMPORTS = 1
    RESOURCES = 2
    SIGNATURE = 4
    DEBUG = 6
    LOAD_CONFIG = 10
    DELAY_IMPORTS = 13
    CLR = 14


class Section(NamedTuple):
    address: int
    offset: int
    size: int


class Image(NamedTuple):
    window: Window
    data: mmap.mmap
    sections: list[Section]  # by address
    directories: list[tuple[int, int]]
    is_64_bit: bool
    base: int

    def directory(self, index: Directory) -> tuple[int, int]:
        return self.directories[index] if index < len(self.directories) else (0, 0)

    def room(self, address: int) -> tuple[int, int]:
        """The file offset of an address, and how many bytes of its section follow."""
        index = bisect.bisect(self.sections, (address + 1,))
        start, offset, size = self.sections[index - 1] if index else (0, 0, 0)
        return offset + address - start, start + size - address

    def contains(self, address: int) -> bool:
        return self.room(address)[1] > 0

    def offset(self, address: int, size: int = 1) -> int:
        offset, room = self.room(address)
        if size > room:
            raise damaged("a table lies outside its sections")
        return offset

    def read(self, address: int, size: int) -> bytes:
        return self.window.read(self.offset(address, size), size) if size else b""

    def unpack(self, layout: str, address: int) -> tuple[Any, ...]:
        return self.window.unpack(layout, self.offset(address))

    def name(self, address: int) -> bytes:
        return name_at(self.data, self.offset(address))
