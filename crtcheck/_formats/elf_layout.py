"""An ELF file's outline, checked before lief sees it: lief reads a cut or corrupt file as one that needs nothing."""

import struct
from typing import NamedTuple

from crtcheck._formats.window import Window, damaged

_MACHINES = {(3, 32): "x86", (62, 64): "x64", (183, 64): "arm64", (40, 32): "arm"}
_PT_LOAD, _PT_DYNAMIC = 1, 2
_SHT_PROGBITS, _SHT_NOBITS, _SHT_DYNSYM = 1, 8, 11
_SHF_ALLOC_ONLY = 2


class Layout(NamedTuple):
    machine: str
    is_dynamic: bool
    has_symbol_section: bool
    constants: tuple[range, ...]


def check(window: Window) -> Layout:
    width, byte_order = window.unpack("4xBB", 0)
    if width not in (1, 2) or byte_order not in (1, 2):
        raise damaged("its ELF header makes no sense")
    order, is_64_bit = "<>"[byte_order - 1], width == 2
    header = "HH4x8xQQ6xHHHH2x" if is_64_bit else "HH4x4xII6xHHHH2x"
    kind, machine, segments_at, sections_at, segment_size, segment_count, section_size, section_count = window.unpack(
        order + header, 16
    )
    if kind not in (1, 2, 3):
        raise damaged("it is an ELF file, but no program, library or object")
    segment = struct.Struct(order + ("I4xQ16xQ16x" if is_64_bit else "II8xI12x"))
    section = struct.Struct(order + ("4xIQ8xQQ24x" if is_64_bit else "4xII4xII16x"))
    if (segment_count and segment_size != segment.size) or (sections_at and section_size != section.size):
        raise damaged("its ELF header makes no sense")
    if sections_at and not section_count:  # too many for the header: the first section has the count
        section_count = window.unpack(section.format, sections_at)[3]
    segments = list(segment.iter_unpack(window.read(segments_at, segment.size * segment_count)))
    sections = list(section.iter_unpack(window.read(sections_at, section.size * section_count)))
    extents = [(offset, size) for _, offset, size in segments if size]
    extents += [(offset, size) for type_, _, offset, size in sections[1:] if type_ != _SHT_NOBITS]
    for offset, size in extents:
        window.require(offset, size)
    if sum(size for _, size in extents) > 4 * window.size:  # lief copies each
        raise damaged("its sections overlap")
    if kind != 1 and not any(type_ == _PT_LOAD for type_, _, _ in segments):
        raise damaged("it has nothing to load")
    return Layout(
        _MACHINES.get((machine, 32 * width), f"{32 * width}-bit machine {machine}"),
        is_dynamic=any(type_ == _PT_DYNAMIC and size for type_, _, size in segments),
        has_symbol_section=any(type_ == _SHT_DYNSYM for type_, *_ in sections),
        constants=tuple(
            range(offset, offset + size)
            for type_, flags, offset, size in sections
            if type_ == _SHT_PROGBITS and flags & 7 == _SHF_ALLOC_ONLY
        ),
    )
