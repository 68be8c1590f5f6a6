"""Windows' search orders, each judged by crtcheck and then tried on Wine's loader."""

import json
import shutil
import subprocess

import pytest
from scene import WINDOWS

pytestmark = pytest.mark.tools
LEAF = "__declspec(dllexport) int leaf(void) { return 7; }"
CALLER = "__declspec(dllimport) int leaf(void); __declspec(dllexport) int call(void) { return leaf(); }"
# The least that a delay load needs: a plain LoadLibrary, as in Visual C++'s own helper.
HELPER = """
void* __stdcall LoadLibraryA(const char*); void* __stdcall GetProcAddress(void*, const char*);
static int absent(void) { return 0; }
void* __delayLoadHelper2(void* descriptor, void** slot) {
  void* library = LoadLibraryA("leaf.dll");
  return library ? GetProcAddress(library, "leaf") : absent;
}
"""
CALL = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).call())"


def problems(run):
    return [finding["rule"] for finding in json.loads(run.stdout)["findings"] if finding["severity"] != "note"]


@pytest.fixture(scope="module")
def built(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dlls")
    (folder / "kernel32.def").write_text("LIBRARY kernel32.dll\nEXPORTS\nLoadLibraryA\nGetProcAddress")
    subprocess.run(
        [tool("llvm-dlltool"), "-m", "i386:x86-64", "-d", "kernel32.def", "-l", "k.lib"], cwd=folder, check=True
    )
    for name, source, flags in [
        ("leaf.dll", LEAF, []),
        ("plain.dll", CALLER, ["leaf.lib"]),
        ("delayed.pyd", CALLER + HELPER, ["leaf.lib", "k.lib", "/delayload:leaf.dll"]),
    ]:
        (folder / "a.c").write_text(source)
        subprocess.run(
            [tool("clang"), "--target=x86_64-windows-msvc", "-c", "a.c", "-o", "a.obj"], cwd=folder, check=True
        )
        subprocess.run([tool("lld-link"), "/dll", "/noentry", "a.obj", f"/out:{name}", *flags], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(
    ("caller", "place", "works"),
    [
        ("plain.dll", "own", True),
        ("plain.dll", "path", False),
        ("delayed.pyd", "own", False),
        ("delayed.pyd", "path", True),
    ],
)
def test_python_finds_a_dll_where_crtcheck_says(windows, built, caller, place, works):
    root = windows.drive / "python-case"
    shutil.rmtree(root, ignore_errors=True)
    for folder, name in (("own", caller), (place, "leaf.dll")):
        (root / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(built / name, root / folder)
    library, path = rf"C:\python-case\own\{caller}", r"C:\python-case\path"
    assert (windows.run(windows.python, "-c", CALL, library, WINEPATH=path).returncode == 7) == works
    run = windows.crtcheck(library, "--host", "python", "--format", "json", WINEPATH=path)
    assert problems(run) == ([] if works else ["missing-library"])


@pytest.mark.parametrize(("entry", "works"), [(r"C:\torch", True), (r'"C:\torch"', False), (r"C:\a; C:\torch", False)])
def test_an_entry_of_path_works_where_crtcheck_says(windows, entry, works):
    shutil.copytree(WINDOWS / "fine", windows.drive / "torch", dirs_exist_ok=True)
    shutil.copy(WINDOWS / "fine/MyChessCpp.exe", windows.drive)
    assert (b"checkmate" in windows.run(r"C:\MyChessCpp.exe", WINEPATH=entry).stdout) == works
    run = windows.crtcheck(r"C:\MyChessCpp.exe", "--format", "json", "--ignore", "outdated-runtime", WINEPATH=entry)
    assert problems(run) == ([] if works else ["unusable-path"])


def test_the_plug_in_sample_runs_in_the_host_with_the_release_libtorch(windows):
    sample = r"C:\Zoë Ш\samples\bin\windows\plug-in"
    shutil.copy(WINDOWS / "plug-in/engine.dll", windows.drive)
    assert b"checkmate" in windows.run(rf"{sample}\host-with-release\host.exe", r"C:\engine.dll").stdout


def test_a_program_runs_with_exactly_the_listed_dlls(windows):
    shutil.copytree(WINDOWS / "fine", windows.drive / "torch lib", dirs_exist_ok=True)
    (windows.drive / "to ship").mkdir()
    shutil.copy(WINDOWS / "fine/MyChessCpp.exe", windows.drive / "to ship")
    arguments = [r"C:\to ship", "--expect", "standalone", "--format", "json"]
    (fix,) = json.loads(windows.crtcheck(*arguments, WINEPATH=r"C:\torch lib").stdout)["findings"][0]["fixes"]
    assert b"checkmate" not in windows.run(r"C:\to ship\MyChessCpp.exe").stdout
    (windows.drive / "ship.cmd").write_text(fix["snippet"] + "\n", newline="\r\n")
    windows.run("cmd", "/c", r"C:\ship.cmd")
    assert b"checkmate" in windows.run(r"C:\to ship\MyChessCpp.exe").stdout
    assert problems(windows.crtcheck(*arguments)) == []
