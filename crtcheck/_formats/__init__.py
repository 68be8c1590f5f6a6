"""A file in, plain data out. No parser object and no open file leaves this package.

Each reader is imported when its format turns up, since imports are most of a check's time.
"""

from collections.abc import Iterable
from pathlib import Path

from crtcheck._formats import signatures
from crtcheck._formats.signatures import Format
from crtcheck._formats.window import Window, open_window, over_limit
from crtcheck._model import limits
from crtcheck._model.binary import Binary, Kind, LinkSymbols, Pdb, PdbLink, System, Unreadable


def read(path: Path) -> Binary:
    with open_window(path) as window:
        match signatures.identify(window):
            case Format.PE:
                from crtcheck._formats import pe

                return pe.read(path, window)
            case Format.ELF:
                from crtcheck._formats import elf

                return elf.read(path, window)
            case Format.COFF:
                from crtcheck._formats import coff

                unit = coff.read_unit(window, "")
                return Binary(path, System.WINDOWS, Kind.OBJECT, unit.machine, units=(unit,))
            case Format.ARCHIVE:
                from crtcheck._formats import archive

                return archive.read(path, window)
            case Format.BITCODE:
                return Binary(path, signatures.system_by_name(path), Kind.OBJECT, "any", bitcode=(path.name,))
        raise Unreadable(signatures.describe_other(window, path))


def read_link_symbols(path: Path) -> LinkSymbols:
    """Apart from `read`, because a link without shared libraries needs no symbol table."""
    from crtcheck._formats import archive

    with open_window(path) as window:
        return archive.link_symbols(window)


def read_pdb(path: Path, link: PdbLink) -> Pdb:
    from crtcheck._formats import pdb

    with open_window(path) as window:
        return pdb.read(window, link)


def read_small_file(path: Path) -> bytes:
    with open_window(path) as window:
        if window.size > limits.TEXT_FILE_BYTES:
            raise over_limit("bytes in a text file", limits.TEXT_FILE_BYTES)
        return window.read(0, window.size)


def read_text(path: Path) -> str:
    return read_small_file(path).decode("utf-8-sig", errors="replace")


def text_or_nothing(path: Path) -> str:
    try:
        return read_text(path)
    except Unreadable:
        return ""


def guess_kind(path: Path) -> Kind | None:
    """From the first bytes alone; programs count as libraries."""
    try:
        with open_window(path) as window:
            return signatures.guess_kind(window)
    except Unreadable:
        return None


def find_constant(binary: Binary, needles: Iterable[bytes]) -> tuple[bytes, bytes] | None:
    """The first of these literals to turn up in the image, and the bytes just before it."""
    with open_window(binary.path) as window:
        return _find(window, binary.constants, tuple(needles))


def _find(window: Window, ranges: Iterable[range], needles: tuple[bytes, ...]) -> tuple[bytes, bytes] | None:
    chunk_size, margin = 1 << 20, 128
    for offsets in ranges:
        for start in offsets[::chunk_size]:
            first = max(start - margin, offsets.start)
            chunk = window.read(first, min(start + chunk_size + margin, offsets.stop) - first)
            for needle in needles:
                if (index := chunk.find(needle, start - first)) >= 0:
                    return needle, chunk[max(index - margin, 0) : index]
    return None
