"""What a PDB tells of how a module was compiled. Some have gigabytes, so only the starts of streams are read."""

import re
import struct
from collections.abc import Iterator
from typing import Any

from purepdb import ModuleInfo, MsfFile, PdbError
from purepdb.dbi import DbiStream

from crtcheck._files.window import Window
from crtcheck._formats.names import decode
from crtcheck._model.binary import Pdb, PdbReference, Unreadable, damaged

_INFO, _TYPES, _MODULES, _IDS = 1, 2, 3, 4
# The program's own objects are linked first, so their records come first.
_TYPE_BYTES = 16 << 20
_ID_BYTES = 4 << 20
_MODULE_BYTES = 4 << 20
_OWN_MODULES = 8
_STRING_NAME = b"std::basic_string<char,std::char_traits<char>,std::allocator<char> >\0"
_LF_CLASS, _LF_CLASS2 = b"\x04\x15", b"\x08\x16"
_LF_BUILDINFO, _LF_SUBSTR_LIST, _LF_STRING_ID = 0x1603, 0x1604, 0x1605
_S_BUILDINFO = re.compile(rb"\x06\x00\x4c\x11(....)", re.DOTALL)
_FIRST_RECORD = 0x1000


def read(window: Window, reference: PdbReference) -> Pdb:
    if not window.size:
        raise Unreadable("is empty")
    try:
        streams = _Streams(window)
        (guid,) = struct.unpack_from("<12x16s", streams.head(_INFO, 28))
        # Tools that edit a PDB raise the age in its info stream; this one stays the linker's.
        age, module_list_size = struct.unpack_from("<8xI12xI", streams.head(_MODULES, 64))
        if (guid, age) != (reference.guid, reference.age):
            raise Unreadable("is from another build")
        modules = DbiStream.parse(streams.head(_MODULES, 64 + min(module_list_size, _TYPE_BYTES))).modules
    except PdbError as error:
        raise damaged(str(error)) from None
    files = dict.fromkeys(module.obj_file_name for module in modules)
    return Pdb(
        string_sizes=frozenset(_string_sizes(streams.head(_TYPES, _TYPE_BYTES))),
        command_lines=tuple(_command_lines(streams, modules)),
        libraries=tuple(file for file in files if file.lower().endswith(".lib")),
    )


class _LazyBytes(bytes):
    """The whole file to purepdb, which unpacks the header from the buffer and takes slices of the rest."""

    window: Window

    def __len__(self) -> int:
        return self.window.size

    def __getitem__(self, part: Any) -> Any:
        start, stop, _ = part.indices(self.window.size)
        return self.window.read(start, max(stop - start, 0))


class _Streams:
    def __init__(self, window: Window) -> None:
        self._window = window
        content = _LazyBytes(window.at_most(0, 4096))
        content.window = window
        self._directory = MsfFile(content)

    def head(self, stream: int, limit: int) -> bytes:
        """The first bytes of a stream; none if there is no such stream."""
        if not self._directory.is_valid_stream(stream):
            return b""
        block_size = self._directory.super.block_size
        size = min(limit, self._directory.stream_size(stream))
        blocks = self._directory.stream_blocks[stream][: (size + block_size - 1) // block_size]
        content = b"".join(self._window.read(block * block_size, block_size) for block in blocks)
        return content[:size]


def _string_sizes(types: bytes) -> Iterator[int]:
    """A class record ends with its size and then its name. A forward declaration has size 0."""
    start = types.find(_STRING_NAME, 24)
    while start >= 0:
        is_class = types[start - 20 : start - 18] == _LF_CLASS or types[start - 22 : start - 20] == _LF_CLASS2
        size = _number(types[start - 2 : start])
        if is_class and size:
            yield size
        start = types.find(_STRING_NAME, start + 1)


def _command_lines(streams: _Streams, modules: list[ModuleInfo]) -> Iterator[tuple[str, str]]:
    """The source file and the compiler's arguments of the first objects that came from no library."""
    records = _Ids(streams.head(_IDS, _ID_BYTES))
    own = [module for module in modules if module.has_symbols and module.module_name == module.obj_file_name]
    for module in own[:_OWN_MODULES]:
        symbols = streams.head(module.sym_stream, min(module.sym_byte_size, _MODULE_BYTES))
        match = _S_BUILDINFO.search(symbols)
        if not match:
            continue
        build = records.body(_number(match[1]), _LF_BUILDINFO)
        if len(build) >= 22:
            source, arguments = struct.unpack_from("<10xI4xI", build)  # of: folder, tool, source, PDB, arguments
            yield records.text(source), records.text(arguments)


class _Ids:
    """The ID stream's numbered records."""

    def __init__(self, stream: bytes) -> None:
        self._stream = stream
        self._starts = [56]

    def body(self, number: int, kind: int) -> bytes:
        """Empty unless there is such a record, and it is of this kind."""
        index = number - _FIRST_RECORD
        starts = self._starts
        while len(starts) <= index + 1 and starts[-1] + 4 <= len(self._stream):
            length = _number(self._stream[starts[-1] : starts[-1] + 2])
            starts.append(starts[-1] + 2 + length)
        if not 0 <= index < len(starts) - 1:
            return b""
        record = self._stream[starts[index] + 2 : starts[index + 1]]
        return record[2:] if _number(record[:2]) == kind else b""

    def text(self, number: int) -> str:
        """A long string is split, even inside a word, into a list of pieces and a tail."""
        tail = self.body(number, _LF_STRING_ID)
        listed = self.body(_number(tail[:4]), _LF_SUBSTR_LIST)[4:1028]
        pieces = []
        for start in range(0, len(listed), 4):
            pieces.append(self.body(_number(listed[start : start + 4]), _LF_STRING_ID))
        pieces.append(tail)
        return decode(b"".join(piece[4:].partition(b"\0")[0] for piece in pieces))


def _number(content: bytes) -> int:
    return int.from_bytes(content, "little")
