"""What a PDB tells of how a module was compiled. Some have gigabytes, so only the starts of streams are read."""

import itertools
import mmap
import re
import struct
from collections.abc import Iterator

from purepdb import ModuleInfo, MsfFile, PdbError
from purepdb.dbi import DbiStream

from crtcheck._formats.window import Window, damaged, decode
from crtcheck._model.binary import Pdb, PdbLink, Unreadable

_INFO, _TYPES, _MODULES, _IDS = 1, 2, 3, 4
# The program's own objects are linked first, so their records come first.
_TYPE_BYTES, _ID_BYTES, _MODULE_BYTES, _OWN_MODULES = 16 << 20, 4 << 20, 4 << 20, 8
_STRING_NAME = b"std::basic_string<char,std::char_traits<char>,std::allocator<char> >\0"
_LF_CLASS, _LF_CLASS2 = b"\x04\x15", b"\x08\x16"
_LF_BUILDINFO, _LF_SUBSTR_LIST, _LF_STRING_ID = 0x1603, 0x1604, 0x1605
_S_BUILDINFO = re.compile(rb"\x06\x00\x4c\x11(....)", re.DOTALL)


class _Streams:
    def __init__(self, window: Window) -> None:
        self._window = window
        with mmap.mmap(window.file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            self._msf = MsfFile(data)

    def head(self, stream: int, limit: int) -> bytes:
        if not self._msf.is_valid_stream(stream):
            return b""
        block_size, size = self._msf.super.block_size, min(limit, self._msf.stream_size(stream))
        blocks = self._msf.stream_blocks[stream][: -(-size // block_size)]
        return b"".join(self._window.read(block * block_size, block_size) for block in blocks)[:size]


def read(window: Window, link: PdbLink) -> Pdb:
    if not window.size:
        raise Unreadable("is empty")
    try:
        streams = _Streams(window)
        (guid,) = struct.unpack_from("<12x16s", streams.head(_INFO, 28))
        # Tools that edit a PDB raise the age in its info stream; this one stays the linker's.
        age, module_list_size = struct.unpack_from("<8xI12xI", streams.head(_MODULES, 64))
        if (guid, age) != (link.guid, link.age):
            raise Unreadable("is from another build")
        modules = DbiStream.parse(streams.head(_MODULES, 64 + min(module_list_size, _TYPE_BYTES))).modules
    except PdbError as error:
        raise damaged(str(error)) from None
    libraries = (module.obj_file_name for module in modules if module.obj_file_name.lower().endswith(".lib"))
    return Pdb(
        frozenset(_string_sizes(streams.head(_TYPES, _TYPE_BYTES))),
        tuple(_command_lines(streams, modules)),
        tuple(dict.fromkeys(libraries)),
    )


def _string_sizes(types: bytes) -> Iterator[int]:
    start = 0
    while (start := types.find(_STRING_NAME, start + 1)) >= 24:
        # A class record ends with its size and then its name. A forward declaration has size 0.
        is_class = types[start - 20 : start - 18] == _LF_CLASS or types[start - 22 : start - 20] == _LF_CLASS2
        if is_class and (size := int.from_bytes(types[start - 2 : start], "little")):
            yield size


def _command_lines(streams: _Streams, modules: list[ModuleInfo]) -> Iterator[tuple[str, str]]:
    records = _Ids(streams.head(_IDS, _ID_BYTES))
    own = (module for module in modules if module.has_symbols and module.module_name == module.obj_file_name)
    for module in itertools.islice(own, _OWN_MODULES):
        match = _S_BUILDINFO.search(streams.head(module.sym_stream, min(module.sym_byte_size, _MODULE_BYTES)))
        build = records.body(int.from_bytes(match[1], "little"), _LF_BUILDINFO) if match else b""
        if len(build) >= 22:
            source, arguments = struct.unpack_from("<10xI4xI", build)  # of: folder, tool, source, PDB, arguments
            yield records.text(source), records.text(arguments)


class _Ids:
    """The ID stream's records, which are numbered from 0x1000."""

    def __init__(self, stream: bytes) -> None:
        self._stream = stream
        self._starts = [56]

    def body(self, number: int, kind: int) -> bytes:
        index, stream, starts = number - 0x1000, self._stream, self._starts
        while len(starts) <= index + 1 and starts[-1] + 4 <= len(stream):
            starts.append(starts[-1] + 2 + int.from_bytes(stream[starts[-1] : starts[-1] + 2], "little"))
        record = stream[starts[index] + 2 : starts[index + 1]] if 0 <= index < len(starts) - 1 else b""
        return record[2:] if int.from_bytes(record[:2], "little") == kind else b""

    def text(self, number: int) -> str:
        """A long string is split, even inside a word, into a list of pieces and a tail."""
        tail = self.body(number, _LF_STRING_ID)
        listed = self.body(int.from_bytes(tail[:4], "little"), _LF_SUBSTR_LIST)[4:1028]
        numbers = (int.from_bytes(listed[start : start + 4], "little") for start in range(0, len(listed), 4))
        pieces = [*(self.body(piece, _LF_STRING_ID) for piece in numbers), tail]
        return decode(b"".join(piece[4:].partition(b"\0")[0] for piece in pieces))
