"""Static libraries and import libraries, MSVC's and GNU's."""

import struct
from collections.abc import Iterator
from pathlib import Path

import arpy

from crtcheck._formats import coff, signatures
from crtcheck._formats.signatures import Format
from crtcheck._formats.window import Window, damaged, decode, over_limit
from crtcheck._model import limits
from crtcheck._model.binary import Binary, Import, Kind, LinkSymbols, System, Unreadable

_HEADER_SIZE = 60


def read(path: Path, window: Window) -> Binary:
    units, bitcode, machines = [], [], []
    dlls: dict[str, None] = {}
    system = signatures.system_by_name(path)
    for name, member in _members(window):
        try:
            if dll := coff.imported_dll(member):
                system, dlls[dll] = System.WINDOWS, None
                continue
            match signatures.identify(member):
                case Format.COFF:
                    units.append(coff.read_unit(member, name))
                    system = System.WINDOWS
                    machines.append(units[-1].machine)
                case Format.ELF:
                    from crtcheck._formats import elf_layout

                    system = System.LINUX
                    machines.append(elf_layout.check(member).machine)
                case Format.BITCODE:
                    bitcode.append(name)
                case None if member.head(2) == b"\0\0":  # an object for no machine, as in oldnames.lib
                    machines.append("any")
        except Unreadable as fault:
            raise Unreadable(f"has a member, {name}, that {fault}") from None
    if not (machines or bitcode or dlls) and window.size > 8:
        raise Unreadable("is an archive that holds no object files")
    machine = next((machine for machine in machines if machine != "any"), "any")
    imports = tuple(map(Import, dlls))
    return Binary(path, system, Kind.ARCHIVE, machine, imports, units=tuple(units), bitcode=tuple(bitcode))


def link_symbols(window: Window) -> LinkSymbols:
    """Those of an archive, or of a lone object."""
    is_archive = signatures.identify(window) is Format.ARCHIVE
    parts = []
    for member in (member for _, member in _members(window)) if is_archive else [window]:
        match signatures.identify(member):
            case Format.COFF if not coff.imported_dll(member):
                parts.append(coff.link_symbols(member))
            case Format.ELF:
                from crtcheck._formats import elf

                parts.append(elf.link_symbols(member))
    return LinkSymbols(
        frozenset().union(*(part.defined for part in parts)),
        tuple(dict.fromkeys(name for part in parts for name in part.undefined)),
        tuple(dict.fromkeys(name for part in parts for name in part.mentioned)),
        max((part.hidden_by for part in parts), default=""),
    )


def _members(window: Window) -> Iterator[tuple[str, Window]]:
    window.file.seek(0)
    archive = arpy.Archive(fileobj=window.file)
    for _ in range(limits.ARCHIVE_MEMBERS):
        offset = archive.next_header_offset
        if offset >= window.size:
            return
        raw_name, raw_size = window.unpack("16s32x10s2x", offset)
        try:
            size = int(raw_size)
            window.require(offset + _HEADER_SIZE, size)
            if raw_name.startswith(b"/<"):  # /<XFGHASHMAP>/ and /<ECSYMBOLS>/, which arpy takes for long names
                archive.next_header_offset = offset + _HEADER_SIZE + size + size % 2
                continue
            header = archive.read_next_header()
        except (arpy.ArchiveFormatError, ValueError):
            raise damaged("a member's header makes no sense") from None
        member = window.part(header.file_offset, header.size)
        if header.type == arpy.HEADER_GNU_SYMBOLS and offset == 8:
            _require_indexed_members(window, member)
        elif header.type in (arpy.HEADER_NORMAL, arpy.HEADER_GNU, arpy.HEADER_BSD):
            yield decode(header.name), member
    raise over_limit("archive members", limits.ARCHIVE_MEMBERS)


def _require_indexed_members(window: Window, index: Window) -> None:
    """Only the symbol index shows that an archive was cut between two members."""
    (count,) = index.unpack(">I", 0)
    if offsets := index.read(4, 4 * count):
        window.require(max(struct.iter_unpack(">I", offsets))[0], _HEADER_SIZE)
