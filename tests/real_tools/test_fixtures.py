"""The committed fixtures are what their recipe builds."""

import subprocess
import sys

import pytest
from scene import FIXTURES, read

pytestmark = [pytest.mark.tools, pytest.mark.skipif(sys.platform != "linux", reason="the recipe is for Linux")]


def tables(path):
    binary = read(path)
    imports = [(entry.library, entry.symbols, entry.versions, entry.delayed) for entry in binary.imports]
    units = [(unit.member, unit.settings, unit.default_libraries) for unit in binary.units]
    elf = binary.soname, binary.rpath, binary.runpath, binary.undefined, binary.copied
    return binary.kind, binary.machine, imports, sorted(binary.exports), binary.forwarders, units, elf


def test_rebuilt_fixtures_import_and_export_the_same(tool, tmp_path):
    for name in ("clang", "lld-link", "llvm-dlltool", "gcc", "x86_64-w64-mingw32-gcc"):
        tool(name)
    subprocess.run([sys.executable, FIXTURES.parent / "build.py", tmp_path / "bin"], check=True)
    rebuilt = sorted((tmp_path / "bin").iterdir())
    assert [path.name for path in rebuilt] == sorted(path.name for path in FIXTURES.iterdir())
    for path in rebuilt:
        if path.suffix != ".pdb":
            assert tables(path) == tables(FIXTURES / path.name), path.name
