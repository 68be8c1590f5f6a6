"""Imports point one way, each library has one importer, and no rule does I/O."""

import ast
from pathlib import Path

import pytest

import crtcheck

PACKAGE = Path(crtcheck.__file__).parent

LAYERS = ["_version", "_model", "_symbols", "_formats", "_abi", "_libtorch", "_loader", "_rules", "_render"]
LAYERS += ["_arguments", "_inventory", "_check", "_console", "_cli", "__init__", "__main__"]
IMPORTERS = {
    "pefile": {"_formats/pe"},
    "lief": {"_formats/elf"},
    "purepdb": {"_formats/pdb"},
    "arpy": {"_formats/archive"},
    "demangle": {"_symbols"},
    "click": {"_cli"},
}
FILE_CALLS = {"open", "print", "exists", "is_file", "is_dir", "stat", "listdir", "read_text", "read_bytes", "glob"}
SOURCES = {
    path.relative_to(PACKAGE).with_suffix("").as_posix(): ast.parse(path.read_text(encoding="utf-8"))
    for path in PACKAGE.rglob("*.py")
}


def imports(module):
    for node in ast.walk(SOURCES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def own_imports(module):
    return {name.removeprefix("crtcheck.") for name in imports(module) if name.startswith("crtcheck.")}


def test_imports_point_one_way():
    for module in SOURCES:
        allowed = LAYERS[: LAYERS.index(module.split("/")[0]) + 1]
        assert {name.split(".")[0] for name in own_imports(module)} <= set(allowed), module


@pytest.mark.parametrize("library", IMPORTERS)
def test_each_library_has_one_importer(library):
    assert {m for m in SOURCES if any(name.split(".")[0] == library for name in imports(m))} == IMPORTERS[library]


def test_only_the_formats_and_the_loader_read_files():
    readers = ("_formats", "_loader")
    pure = ("_model", "_symbols", "_abi", "_libtorch", "_rules", "_render")
    for module in (module for module in SOURCES if module.startswith(pure)):
        assert not any(name.startswith(readers) for name in own_imports(module)), module
        calls = {node.func for node in ast.walk(SOURCES[module]) if isinstance(node, ast.Call)}
        called = {getattr(call, "attr", getattr(call, "id", "")) for call in calls}
        assert not called & FILE_CALLS, module


def test_renderers_know_only_the_report_and_the_rule_table():
    for module in (module for module in SOURCES if module.startswith("_render")):
        assert all(
            name.startswith(("_render", "_model.report", "_rules.table", "_version")) for name in own_imports(module)
        )
