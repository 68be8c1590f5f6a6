"""COFF objects: ordinary, /bigobj and /GL. Only the linker's directives and the symbol table are read."""

import re
import struct
from typing import NamedTuple

from crtcheck._formats.signatures import ANONYMOUS_COFF, COFF_MACHINES
from crtcheck._formats.window import Window, damaged, decode, name_at
from crtcheck._model.binary import LinkSymbols, Unit

_BIGOBJ_CLASS = bytes.fromhex("c7a1bad1")
_EXTERNAL = 2
_DIRECTIVE = re.compile(rb'[/-](FAILIFMISMATCH|DEFAULTLIB):(?:"([^"\0]{1,512})"|([^\s"\0]{1,512}))', re.IGNORECASE)


class _Layout(NamedTuple):
    window: Window  # offsets count from its start
    machine: int
    sections: Window
    symbols: Window
    symbol_record: struct.Struct
    strings: Window
    is_whole_program: bool

    def section(self, name: bytes) -> bytes:
        step = 40 * 64  # a /bigobj table has megabytes, and what we want is near its start
        for start in range(0, self.sections.size, step):
            table = self.sections.read(start, min(step, self.sections.size - start))
            if name in table:
                for found, size, offset in struct.iter_unpack("<8s8xII16x", table):
                    if found.rstrip(b"\0") == name:
                        return self.window.read(offset, size)
        return b""


def imported_dll(window: Window) -> str | None:
    """The DLL that a member of an import library stands for."""
    head = window.head(20)
    if not head.startswith(ANONYMOUS_COFF + b"\0\0"):
        return None
    names = window.read(20, int.from_bytes(head[12:16], "little"))
    return decode(name_at(names, len(name_at(names, 0)) + 1))


def read_unit(window: Window, member: str) -> Unit:
    layout = _layout(window)
    text = layout.section(b".drectve") + b" " + (layout.section(b".cil$gl") if layout.is_whole_program else b"")
    settings, libraries = {}, []
    for directive, quoted, bare in _DIRECTIVE.findall(text):
        value = decode(quoted or bare)
        if directive.upper() == b"DEFAULTLIB":
            libraries.append(value)
        else:
            key, _, setting = value.partition("=")
            settings[key] = setting
    machine = COFF_MACHINES.get(layout.machine, f"machine 0x{layout.machine:X}") if layout.machine else "any"
    return Unit(member, machine, settings, tuple(libraries))


def link_symbols(window: Window) -> LinkSymbols:
    layout = _layout(window)
    if layout.is_whole_program:
        names = re.findall(rb"\?[\w?@$<>-]{3,4096}(?=\0)", layout.section(b".cil$gl"))
        return LinkSymbols(mentioned=tuple(map(decode, names)), hidden_by="/GL")
    strings = layout.strings.read(0, layout.strings.size)
    defined, undefined = set(), []
    skip, budget = 0, 8 * window.size
    for raw, value, section, storage, extra in layout.symbol_record.iter_unpack(
        layout.symbols.read(0, layout.symbols.size)
    ):
        if skip:
            skip -= 1
            continue
        skip = extra
        if storage != _EXTERNAL:
            continue
        name = raw.rstrip(b"\0") if any(raw[:4]) else name_at(strings, int.from_bytes(raw[4:], "little"))
        if (budget := budget - len(name)) < 0:
            raise damaged("its symbol names overlap")
        name = name.removeprefix(b"__imp_")
        if name.startswith(b"?"):
            if section or value:
                defined.add(decode(name))
            else:
                undefined.append(decode(name))
    return LinkSymbols(frozenset(defined), tuple(undefined))


def _layout(window: Window) -> _Layout:
    is_anonymous = window.head(4) == ANONYMOUS_COFF
    is_bigobj = is_anonymous and window.read(12, 4) == _BIGOBJ_CLASS
    if is_bigobj:
        machine, section_count, symbols_at, symbol_count = window.unpack("<6xH36xIII", 0)
        header_size, record = 56, struct.Struct("<8sIi2xBB")
    elif is_anonymous:  # /GL: an ordinary object follows this header, with a made-up machine
        version, machine, size = window.unpack("<4xHH20xI", 0)
        if version == 0:
            raise damaged("it is a fragment of an import library")
        window = window.part(32 if version == 1 else 44, size)
        section_count, symbols_at, symbol_count = window.unpack("<2xH4xII", 0)
        header_size, record = 20, struct.Struct("<8sIh2xBB")
    else:
        machine, section_count, symbols_at, symbol_count, optional_size = window.unpack("<HH4xIIH", 0)
        header_size, record = 20 + optional_size, struct.Struct("<8sIh2xBB")
    symbols = window.part(symbols_at, record.size * symbol_count)
    # The string table ends the file, so this also finds any truncation.
    strings_at = symbols_at + symbols.size
    strings = window.part(strings_at, window.unpack("<I", strings_at)[0] if symbols_at else 0)
    sections = window.part(header_size, 40 * section_count)
    return _Layout(window, machine, sections, symbols, record, strings, is_anonymous and not is_bigobj)
