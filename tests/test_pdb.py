import pytest
from scene import WINDOWS, patched, skipped, verdicts

from crtcheck import _formats
from crtcheck._abi import level
from crtcheck._loader.environment import Environment
from crtcheck._model.binary import Pdb
from crtcheck._model.facts import Flavor, Runtime

APP, PDB = WINDOWS / "level-only/MyChessCpp.exe", WINDOWS / "level-only/MyChessCpp.pdb"
LINK = _formats.read(APP).pdb
RELEASE, DEBUG = Runtime("/MD", "", Flavor.RELEASE, 140), Runtime("/MDd", "", Flavor.DEBUG, 140)


def test_a_pdb_gives_the_string_size_the_whole_command_line_and_the_libraries():
    pdb = _formats.read_pdb(PDB, LINK)
    assert pdb.string_sizes == {40}
    ((source, arguments),) = pdb.command_lines
    assert source.endswith("chess.cpp") and len(arguments) > 255
    assert "-MD " in arguments and "-D_ITERATOR_DEBUG_LEVEL=1 " in arguments
    assert any(library.endswith("torch_cpu.lib") for library in pdb.libraries)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (PDB.read_bytes().replace(LINK.guid, bytes(16)), "another build"),
        (PDB.read_bytes()[:500_000], "truncated"),
        (b"", "empty"),
        (b"not a PDB at all" * 10, "damaged"),
    ],
    ids=["stale", "cut", "empty", "text"],
)
def test_an_unusable_pdb_lowers_certainty_and_fails_nothing(scene, content, reason):
    report = scene.add({"app.exe": APP, "MyChessCpp.pdb": content}).add_torch(".").check("app.exe")
    assert verdicts(report) == []
    assert reason in skipped(report)


def test_a_pdb_of_another_age_is_not_used(scene):
    older = patched(APP, LINK.guid + LINK.age.to_bytes(4, "little"), LINK.guid + b"\x09")
    assert "another build" in skipped(scene.add({"app.exe": older, "app.pdb": PDB}).add_torch(".").check("app.exe"))


@pytest.mark.parametrize("name", ["MYCHESSCPP.PDB", "app.pdb"])
def test_the_pdb_is_found_in_any_case_and_after_a_rename(scene, name):
    report = scene.add({"app.exe": APP, name: PDB}).add_torch(".").check("app.exe")
    assert verdicts(report) == ["error iterator-debug-level"]


def test_the_pdb_is_found_at_its_recorded_path(scene, monkeypatch):
    scene.add({"app.exe": APP, "elsewhere/symbols.pdb": PDB}).add_torch(".")
    read, link = _formats.read, LINK._replace(path=str(scene / "elsewhere/symbols.pdb"))
    monkeypatch.setattr(
        _formats, "read", lambda path: read(path)._replace(pdb=link) if path.suffix == ".exe" else read(path)
    )
    assert verdicts(scene.check("app.exe")) == ["error iterator-debug-level"]
    link = link._replace(path="/" + link.path.replace("\\", "/").rjust(len(link.path) + (link.path[0] != "/"), "/"))
    assert verdicts(scene.check("app.exe")) == []  # with two leading slashes it is a network path


@pytest.mark.parametrize(
    "path", [r"\\server\a.pdb", "//server/a.pdb", r"\\?\UNC\server\a.pdb", r"\??\UNC\s\a", r"n:\a.pdb"]
)
def test_a_network_path_is_not_local(tmp_path, path):
    environment = Environment(tmp_path, is_network_drive=lambda drive: drive == "N:")
    assert not environment.is_local(path)
    assert environment.is_local(r"C:\a.pdb")


@pytest.mark.parametrize(
    ("runtime", "sizes", "arguments", "values", "observed"),
    [
        (RELEASE, {32}, "-MD", (0,), True),
        (RELEASE, {40}, "-MD", (1,), True),
        (RELEASE, set(), "-MD -D_SECURE_SCL=1", (1,), True),
        (RELEASE, {32}, "-MD -D_ITERATOR_DEBUG_LEVEL=1", (0,), True),  # a C file's flags say less than the size
        (RELEASE, set(), "-MD", (0,), False),  # FASTLINK and stripped PDBs have no types
        (DEBUG, {40}, "-MDd", (1, 2), True),
        (DEBUG, {32, 40}, "-MDd -D _HAS_ITERATOR_DEBUGGING=0", (0,), True),
        (DEBUG, {32, 40}, "-MDd", (2,), False),  # the override was removed, and its types remain
        (DEBUG, {40}, "-MDd -D_SECURE_SCL=0", (2,), True),
    ],
)
def test_the_level_that_a_pdb_shows(runtime, sizes, arguments, values, observed):
    found = level.of_image(
        _formats.read(APP), runtime, Pdb(frozenset(sizes), (("a.cpp", arguments),), ()), lambda _: False
    )
    assert (found.values, found.observed) == (values, observed)


@pytest.mark.parametrize(("size", "values"), [(24, (0,)), (28, (1,))])
def test_a_32_bit_string_is_smaller(size, values):
    x86 = _formats.read(APP)._replace(machine="x86")
    assert level.of_image(x86, RELEASE, Pdb(frozenset({size}), (), ()), lambda _: False).values == values
