"""The import and delay-import tables.

pefile's reader for them is not used. It stops silently at 8,192 entries, cuts names at 512 bytes and drops
those with unusual characters; and it would take most of a check's time.
"""

import itertools
import struct
from collections.abc import Iterator

from crtcheck._formats.pe_sections import Directory, Image
from crtcheck._formats.window import damaged, decode, over_limit
from crtcheck._model import limits
from crtcheck._model.binary import Import


def read_imports(image: Image) -> tuple[Import, ...]:
    imports: list[Import] = []
    thunk = struct.Struct("<Q" if image.is_64_bit else "<I")
    by_ordinal = 1 << (8 * thunk.size - 1)
    count = name_bytes = 0
    for library, table, bias, delayed in _descriptors(image):
        if len(imports) == limits.MODULES:
            raise over_limit("imported libraries", limits.MODULES)
        symbols = []
        for offset in itertools.count(image.offset(table), thunk.size):
            (value,) = thunk.unpack_from(image.data, offset)
            if not value:
                break
            symbols.append(f"#{value & 0xFFFF}" if value & by_ordinal else decode(image.name(value - bias + 2)))
            count += 1
            name_bytes += len(symbols[-1])
            if count > limits.IMPORTS:
                raise over_limit("imports", limits.IMPORTS)
            if name_bytes > 2 * image.window.size:
                raise damaged("its import names overlap")
        if symbols:  # the loader skips a DLL from which nothing is imported
            imports.append(Import(decode(image.name(library)), tuple(symbols), delayed))
    return tuple(imports)


def _descriptors(image: Image) -> Iterator[tuple[int, int, int, bool]]:
    """For each DLL: the addresses of its name and symbol table, the bias in that table, and whether it is delayed."""
    if start := image.directory(Directory.IMPORTS)[0]:
        for address in range(start, start + 20 * (limits.MODULES + 1), 20):
            lookup_table, name, address_table = image.unpack("<I8xII", address)
            if not (name and address_table):
                break
            yield name, lookup_table or address_table, 0, False
    if start := image.directory(Directory.DELAY_IMPORTS)[0]:
        for address in range(start, start + 32 * (limits.MODULES + 1), 32):
            is_relative, name, table = image.unpack("<II8xI", address)
            if not name:
                break
            bias = 0 if is_relative & 1 or name < image.base else image.base  # Visual C++ 6 wrote full addresses
            yield name - bias, table - bias, bias, True
