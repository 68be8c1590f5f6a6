"""The name of a DLL that is not ASCII. The import table has bytes, which Windows reads in its ANSI code page."""

from collections.abc import Sequence

from crtcheck._formats.names import encode
from crtcheck._model.graph import Folder, Unchecked

# lld and GNU ld write UTF-8, which works where a manifest or the system's settings choose that.
_UTF_8 = "UTF-8"
_ANSI = (1252, 1251, 1250, 932, 936, 949, 950, 1253, 1254, 1255, 1256, 1257, 1258, 874)
_ALL = (_UTF_8, *(f"cp{number}" for number in _ANSI))


def as_windows_reads(name: str, folders: Sequence[Folder], own_page: str | None) -> tuple[str, list[Unchecked]]:
    """The name, and what that assumes. Off Windows the code page is not known, and the files on the route tell."""
    readings = {}
    for page in (own_page, _UTF_8) if own_page else _ALL:
        readings[page] = encode(name).decode(page, "replace")
    for page, reading in readings.items():
        if not any(reading.lower() in folder.names for folder in folders):
            continue
        if page == own_page:
            return reading, []
        reason = f"Windows finds it only with the code page {page}"
        return reading, [Unchecked(what=f"the name {reading}", reason=reason, is_routine=not own_page)]
    return min(readings.values(), key=lambda reading: "\N{REPLACEMENT CHARACTER}" in reading), []
