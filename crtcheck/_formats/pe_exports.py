"""The export table, searched as the loader searches it: torch_cpu.dll has 60,000 names, and a program uses few."""

import bisect
import struct
from collections.abc import Iterator, Mapping

from crtcheck._formats.pe_sections import Directory, Image
from crtcheck._formats.window import damaged, decode, over_limit
from crtcheck._model import limits
from crtcheck._model.binary import Exports


class _ExportTable:
    """Holds a copy of the names' bytes, so that the file can be closed."""

    def __init__(self, text: bytes, base: int, names: tuple[int, ...], functions: bytes, first_ordinal: int) -> None:
        self._text, self._base, self._names = text, base, names
        self._functions, self._first_ordinal = functions, first_ordinal
        self._found: dict[str, bool] = {}  # programs that share a DLL ask for the same names

    def _name(self, address: int) -> bytes:
        start = address - self._base
        return self._text[start : self._text.find(b"\0", start)]

    def _search(self, symbol: str) -> bool:
        if symbol.startswith("#") and symbol[1:].isdecimal() and len(symbol) <= 6:
            index = int(symbol[1:]) - self._first_ordinal
            return index >= 0 and any(self._functions[4 * index : 4 * index + 4])
        # A slice as long as the wanted name sorts as the whole name does, and spares the search for its end.
        wanted, text, base = symbol.encode(), self._text, self._base
        end = len(wanted) - base
        index = bisect.bisect_left(self._names, wanted, key=lambda address: text[address - base : address + end])
        if index < len(self._names) and self._name(self._names[index]) == wanted:
            return True
        return not symbol.isascii() and symbol in iter(self)  # its bytes may not have been UTF-8

    def __contains__(self, symbol: str) -> bool:
        if symbol not in self._found:
            self._found[symbol] = self._search(symbol)
        return self._found[symbol]

    def __iter__(self) -> Iterator[str]:
        budget = len(self._text)  # only in a damaged file do names overlap
        for address in self._names:
            name = self._name(address)
            if (budget := budget - len(name)) < 0:
                return
            yield decode(name)


def read_exports(image: Image) -> tuple[Exports, Mapping[str, str]]:
    """The exports, and the targets of those that are forwarded."""
    start, size = image.directory(Directory.EXPORTS)
    if not start:
        return frozenset[str](), {}
    first_ordinal, function_count, name_count, functions_at, names_at, indices_at = image.unpack("<16x6I", start)
    if max(function_count, name_count) > limits.IMPORTS:
        raise over_limit("exports", limits.IMPORTS)
    functions = image.read(functions_at, 4 * function_count)
    names = struct.unpack(f"<{name_count}I", image.read(names_at, 4 * name_count))
    first, last = min(names, default=0), max(names, default=0)
    text = image.read(first, last - first + len(image.name(last)) + 1) if names else b""

    end = start + size  # an address inside the directory is a forwarder's text, not code
    addresses = struct.unpack(f"<{function_count}I", functions)
    targets = {index: address for index, address in enumerate(addresses) if start <= address < end}
    forwarded = {f"#{first_ordinal + index}": address for index, address in targets.items()}
    if targets:
        indices = struct.unpack(f"<{name_count}H", image.read(indices_at, 2 * name_count))
        named = ((name, index) for name, index in zip(names, indices, strict=True) if index in targets)
        forwarded |= {decode(_short_name(image, name)): targets[index] for name, index in named}
    forwarders = {symbol: decode(_short_name(image, address)) for symbol, address in forwarded.items()}
    return _ExportTable(text, first, names, functions, first_ordinal), forwarders


def _short_name(image: Image, address: int) -> bytes:
    name = image.name(address)
    if len(name) > 4200:  # MSVC hashes a name past 4,096 bytes
        raise damaged("a forwarded export has no proper name")
    return name
