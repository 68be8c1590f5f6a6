"""lief reads PE files independently of crtcheck."""

import lief
from scene import read


def assert_agrees_with_lief(path):
    with open(path, "rb") as file:
        other = lief.PE.parse(file)
    tables = [*other.imports, *other.delay_imports]
    expected = [(t.name, tuple(f"#{e.ordinal}" if e.is_ordinal else e.name for e in t.entries)) for t in tables]
    binary = read(path)
    assert [(entry.library, entry.symbols) for entry in binary.imports] == expected
    exports = [entry for entry in other.get_export().entries if entry.name] if other.has_exports else []
    assert all(entry.name in binary.exports and f"#{entry.ordinal}" in binary.exports for entry in exports)
    assert {entry.name for entry in exports} <= set(binary.exports)
