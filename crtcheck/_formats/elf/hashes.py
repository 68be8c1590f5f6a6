"""The two hash tables through which the loader finds a name. Each gives the numbers of the symbols that may have it."""

import functools
from collections.abc import Iterator

from crtcheck._files.window import Window
from crtcheck._formats.elf.outline import Outline
from crtcheck._formats.numbers import numbers
from crtcheck._model.binary import damaged

_LONGEST_CHAIN = 4096  # real chains have a few symbols


class GnuHash:
    def __init__(self, outline: Outline, table: Window, symbol_count: int) -> None:
        bucket_count, first_hashed, filter_words = table.unpack(outline.order + "III", 0)
        buckets_at = 16 + filter_words * (8 if outline.is_64_bit else 4)
        self._buckets = numbers(table.read(buckets_at, 4 * bucket_count), outline.order + "I")
        # Without any export, the header's count is a placeholder and no chain follows.
        self.first_hashed: int = min(first_hashed, symbol_count) if any(self._buckets) else symbol_count
        chains = table.at_most(buckets_at + 4 * bucket_count, 4 * (symbol_count - self.first_hashed))
        self._chains = numbers(chains, outline.order + "I")
        if not bucket_count:
            raise damaged("its hash table has no buckets")

    def candidates(self, name: bytes) -> Iterator[int]:
        wanted = _gnu_hash(name)
        start = self._buckets[wanted % len(self._buckets)] - self.first_hashed
        if start < 0:
            return
        for index in range(start, min(start + _LONGEST_CHAIN, len(self._chains))):
            value = self._chains[index]  # a symbol's hash, whose lowest bit marks the end of the chain
            if value | 1 == wanted | 1:
                yield self.first_hashed + index
            if value & 1:
                return


class SysvHash:
    def __init__(self, outline: Outline, table: Window, symbol_count: int) -> None:
        (bucket_count,) = table.unpack(outline.order + "I", 0)
        if not bucket_count:
            raise damaged("its hash table has no buckets")
        self._buckets = numbers(table.read(8, 4 * bucket_count), outline.order + "I")
        self._chains = numbers(table.read(8 + 4 * bucket_count, 4 * symbol_count), outline.order + "I")

    def candidates(self, name: bytes) -> Iterator[int]:
        index = self._buckets[_sysv_hash(name) % len(self._buckets)]
        for _ in range(_LONGEST_CHAIN):
            if not 0 < index < len(self._chains):
                return
            yield index
            index = self._chains[index]


@functools.lru_cache(maxsize=1 << 15)  # a name is looked for in one library after another
def _gnu_hash(name: bytes) -> int:
    value = 5381
    for byte in name:
        value = (value * 33 + byte) & 0xFFFFFFFF
    return value


@functools.lru_cache(maxsize=1 << 15)
def _sysv_hash(name: bytes) -> int:
    value = 0
    for byte in name:
        value = (value << 4) + byte
        value = (value ^ (value >> 24) & 0xF0) & 0x0FFFFFFF
    return value
