"""PE images: .exe, .dll and .pyd."""

import mmap
import struct
from pathlib import Path
from typing import Any

import pefile

from crtcheck._formats.pe_exports import read_exports
from crtcheck._formats.pe_imports import read_imports
from crtcheck._formats.pe_sections import Directory, Image, Section
from crtcheck._formats.signatures import COFF_MACHINES
from crtcheck._formats.window import Window, damaged, decode, name_at
from crtcheck._model.binary import Binary, Kind, PdbLink, System

_EXECUTABLE = 0x2000_0000
_CODEVIEW = 2


def read(path: Path, window: Window) -> Binary:
    with mmap.mmap(window.file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        headers = _parse_headers(window, data)
        optional = headers.OPTIONAL_HEADER
        image = Image(
            window,
            data,
            sections=[
                Section(s.VirtualAddress, s.get_PointerToRawData_adj(), s.SizeOfRawData) for s in headers.sections
            ],
            directories=[(entry.VirtualAddress, entry.Size) for entry in optional.DATA_DIRECTORY],
            is_64_bit=optional.Magic == pefile.OPTIONAL_HEADER_MAGIC_PE_PLUS,
            base=optional.ImageBase,
        )
        _require_whole(image, headers.FILE_HEADER.PointerToSymbolTable, headers.FILE_HEADER.NumberOfSymbols)
        exports, forwarders = read_exports(image)
        return Binary(
            path,
            System.WINDOWS,
            Kind.LIBRARY if headers.FILE_HEADER.IMAGE_FILE_DLL else Kind.PROGRAM,
            _machine(image, headers.FILE_HEADER.Machine),
            imports=read_imports(image),
            exports=exports,
            constants=_constants(headers),
            forwarders=forwarders,
            linker=(optional.MajorLinkerVersion, optional.MinorLinkerVersion),
            file_version=_file_version(headers) if path.name.lower().startswith(("msvcp", "vcruntime")) else None,
            pdb=_pdb_link(image),
        )


def _parse_headers(window: Window, data: mmap.mmap) -> Any:
    (start,) = window.unpack("<I", 0x3C)
    signature, section_count, optional_size = window.unpack("<4s2xH12xH2x", start)
    if signature != b"PE\0\0":
        raise damaged("it starts like a Windows program, but has no PE header")
    window.require(start + 24 + optional_size, 40 * section_count)
    try:
        headers = pefile.PE(data=data, fast_load=True)
    except Exception as error:  # pefile lets struct's and its own errors through alike
        raise damaged("its PE header makes no sense") from error
    if len(headers.sections) != section_count or headers.PE_TYPE is None:
        raise damaged("its section table makes no sense")
    return headers


def _require_whole(image: Image, symbol_table: int, symbol_count: int) -> None:
    """pefile reads half a DLL without complaint, as one that imports nothing."""
    window = image.window
    window.require(0, max((section.offset + section.size for section in image.sections if section.size), default=0))
    # Tools remove a signature or MinGW's symbols and leave the pointer behind, so only half of one is a fault.
    signature, size = image.directory(Directory.SIGNATURE)
    if 0 < signature < window.size:
        window.require(signature, size)
    if symbol_count and 0 < symbol_table < window.size:
        strings = symbol_table + 18 * symbol_count
        window.require(strings, window.unpack("<I", strings)[0])


def _machine(image: Image, code: int) -> str:
    machine = COFF_MACHINES.get(code, f"machine 0x{code:X}")
    if machine == "x86" and (clr := image.directory(Directory.CLR)[0]):
        il_only, needs_32_bit = 1, 2
        if image.unpack("<16xI", clr)[0] & (il_only | needs_32_bit) == il_only:
            return "any"
    if machine == "arm64" and (config := image.directory(Directory.LOAD_CONFIG)[0]):
        hybrid_metadata = 200
        if image.unpack("<I", config)[0] > hybrid_metadata and image.unpack("<Q", config + hybrid_metadata)[0]:
            return "arm64x"
    return machine


def _constants(headers: Any) -> tuple[range, ...]:
    named = [s for s in headers.sections if s.Name.rstrip(b"\0") in (b".rdata", b".data")]
    # With /MERGE:.rdata=.text the literals lie among the code.
    merged = not any(s.Name.startswith(b".rdata") for s in named)
    code = [s for s in headers.sections if merged and s.Characteristics & _EXECUTABLE]
    starts = ((s.get_PointerToRawData_adj(), s.SizeOfRawData) for s in (*named, *code)[:4])
    return tuple(range(start, start + size) for start, size in starts)


def _file_version(headers: Any) -> tuple[int, int] | None:
    try:
        headers.parse_data_directories([Directory.RESOURCES])
        major, minor = divmod(headers.VS_FIXEDFILEINFO[0].FileVersionMS, 0x10000)
    except Exception:  # absent or damaged; the DLL loads all the same
        return None
    return major, minor


def _pdb_link(image: Image) -> PdbLink | None:
    address, size = image.directory(Directory.DEBUG)
    if not address or not image.contains(address):
        return None
    for kind, offset in struct.iter_unpack("<12xI8xI", image.read(address, min(size // 28, 32) * 28)):
        if kind == _CODEVIEW and image.data[offset : offset + 4] == b"RSDS":
            guid, age = image.window.unpack("<4x16sI", offset)
            return PdbLink(decode(name_at(image.data, offset + 24)), guid, age)
    return None
