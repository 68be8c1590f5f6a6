"""ELF programs, shared objects and objects."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import lief
from lief import ELF

from crtcheck._formats import elf_layout
from crtcheck._formats.window import Window, damaged, decode, over_limit
from crtcheck._model import limits
from crtcheck._model.binary import Binary, Import, Kind, LinkSymbols, System

_LOCAL, _WEAK = 0, 2
_WEAK_VERSION = 2


class _VersionedExports:
    def __init__(self) -> None:
        self.versions: dict[str, list[str]] = {}  # "" is a definition without a version

    def __contains__(self, symbol: str) -> bool:
        name, _, version = symbol.partition("@")
        defined = self.versions.get(name)
        return defined is not None and (not version or version in defined or "" in defined)

    def __iter__(self) -> Iterator[str]:
        return iter(self.versions)


def read(path: Path, window: Window) -> Binary:
    layout = elf_layout.check(window)
    if max(window.read(16, 2)) == 1:
        return Binary(path, System.LINUX, Kind.OBJECT, layout.machine)
    config = _config()
    config.parse_symtab_symbols = False
    if layout.has_symbol_section:  # lief's default is to count the symbols through all relocations
        config.count_mtd = ELF.ParserConfig.DYNSYM_COUNT.SECTION
    window.file.seek(0)
    with _parsed(window.file, config) as elf:
        entries = list(elf.dynamic_entries)
        if layout.is_dynamic and not (elf.has(ELF.DynamicEntry.TAG.STRTAB) and len(elf.dynamic_symbols)):
            raise damaged("its dynamic tables make no sense")
        soname = next((_text(e.name) for e in entries if isinstance(e, ELF.DynamicSharedObject)), "")
        is_program = elf.header.file_type == ELF.Header.FILE_TYPE.EXEC or (elf.has_interpreter and not soname)
        exports, undefined = _dynamic_symbols(elf)
        return Binary(
            path,
            System.LINUX,
            Kind.PROGRAM if is_program else Kind.LIBRARY,
            layout.machine,
            imports=_needed(elf, [_text(e.name) for e in entries if isinstance(e, ELF.DynamicEntryLibrary)]),
            exports=exports,
            constants=layout.constants,
            soname=soname,
            interpreter=_text(elf.interpreter),
            rpath=tuple(p for e in entries if isinstance(e, ELF.DynamicEntryRpath) for p in _text(e.rpath).split(":")),
            runpath=tuple(
                p for e in entries if isinstance(e, ELF.DynamicEntryRunPath) for p in _text(e.runpath).split(":")
            ),
            undefined=undefined,
            versions=frozenset(_text(a.name) for d in elf.symbols_version_definition for a in d.auxiliary_symbols),
        )


def link_symbols(window: Window) -> LinkSymbols:
    elf_layout.check(window)
    defined, undefined = set(), []
    with _parsed(window.read(0, window.size), _config()) as elf:
        if elf.has_symtab_symbol("__gnu_lto_slim"):
            return LinkSymbols(hidden_by="-flto")
        for symbol in elf.symtab_symbols:
            if (binding := symbol.information >> 4) != _LOCAL and (name := _text(symbol.name)).startswith("_Z"):
                if symbol.shndx:
                    defined.add(name)
                elif binding != _WEAK:
                    undefined.append(name)
    return LinkSymbols(frozenset(defined), tuple(undefined))


def _config() -> ELF.ParserConfig:
    config = ELF.ParserConfig()
    config.parse_relocations = config.parse_notes = config.parse_overlay = False
    return config


@contextlib.contextmanager
def _parsed(source: BinaryIO | bytes, config: ELF.ParserConfig) -> Iterator[ELF.Binary]:
    """lief's child objects point into the Binary without owning it, so none may outlive this block."""
    lief.logging.disable()
    try:
        elf = ELF.parse(source, config)  # type: ignore[arg-type]
        if elf is None:
            raise damaged("its ELF tables make no sense")
        yield elf
    except (ValueError, RuntimeError, TypeError) as error:  # such as a name that is not UTF-8
        raise damaged("its ELF tables make no sense") from error


def _text(value: str | bytes) -> str:
    if len(value) > limits.NAME_BYTES:
        raise over_limit("bytes in a name", limits.NAME_BYTES)
    return value if isinstance(value, str) else decode(value)


def _needed(elf: ELF.Binary, libraries: list[str]) -> tuple[Import, ...]:
    versions = {
        _text(need.name): tuple(_text(a.name) for a in need.get_auxiliary_symbols() if not a.flags & _WEAK_VERSION)
        for need in elf.symbols_version_requirement
    }
    return tuple(Import(library, versions=versions.get(library, ())) for library in libraries)


def _dynamic_symbols(elf: ELF.Binary) -> tuple[_VersionedExports, tuple[str, ...]]:
    exports, undefined = _VersionedExports(), []
    defines_versions = bool(len(elf.symbols_version_definition))  # LibTorch does not, and each call to lief counts
    for symbol in elf.dynamic_symbols:
        name, binding, is_defined = _text(symbol.name), symbol.information >> 4, symbol.shndx
        if not name or binding == _LOCAL:
            continue
        entry = symbol.symbol_version if defines_versions or not is_defined else None
        auxiliary = entry.symbol_version_auxiliary if entry is not None and entry.value > 1 else None
        version = "" if auxiliary is None else _text(auxiliary.name)
        if is_defined:
            exports.versions.setdefault(name, []).append(version)
        elif binding != _WEAK:
            undefined.append(f"{name}@{version}" if version else name)
    if len(undefined) > limits.IMPORTS:
        raise over_limit("imports", limits.IMPORTS)
    return exports, tuple(undefined)
