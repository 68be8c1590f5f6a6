"""The built wheel on Windows Python, under Wine. CRTCHECK_WINDOWS_PYTHON names that python.exe."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from scene import DEBUG_APP, RELEASE_TORCH, ROOT

pytestmark = pytest.mark.tools


class Windows:
    def __init__(self, wine, python, prefix):
        self.wine, self.python, self.drive = wine, python, prefix / "drive_c"
        self.folder = self.drive / "Zoë Ш"
        self.variables = {
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "wbemprox=",  # Python's platform module asks WMI, which crashes Wine 8
            "LC_ALL": "C.UTF-8",
            "PYTHONPATH": r"C:\packages",
        }

    def run(self, *command, **variables):
        cwd = self.folder if self.folder.exists() else None
        pipes = {"input": b"", "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(
            [self.wine, *command], env=os.environ | self.variables | variables, cwd=cwd, timeout=900, **pipes
        )

    def crtcheck(self, *arguments, **variables):
        return self.run(self.python, "-m", "crtcheck", *arguments, **variables)


@pytest.fixture(scope="module")
def windows(tool, tmp_path_factory):
    python = os.environ.get("CRTCHECK_WINDOWS_PYTHON") or tool("python.exe")
    machine = Windows(tool("wine64"), python, tmp_path_factory.mktemp("wine"))
    for setup in (["wineboot", "-i"], ["winecfg", "-v", "win10"]):
        subprocess.run(
            [machine.wine, *setup], env=os.environ | machine.variables, check=True, stderr=subprocess.DEVNULL
        )
    pip, dist = [sys.executable, "-m", "pip", "-q"], tmp_path_factory.mktemp("dist")
    subprocess.run([*pip, "wheel", "--no-deps", "-w", dist, ROOT], check=True)
    target = [
        "--target",
        machine.drive / "packages",
        "--platform=win_amd64",
        "--python-version=3.12",
        "--only-binary=:all:",
    ]
    subprocess.run([*pip, "install", *target, f"{next(dist.iterdir())}[test]"], check=True)
    for name in ("tests", "tools", "samples", "docs"):
        shutil.copytree(ROOT / name, machine.folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "action.yml"):
        shutil.copy(ROOT / name, machine.folder)
    yield machine
    subprocess.run([Path(machine.wine).with_name("wineserver"), "-k"], env=os.environ | machine.variables)


def test_the_default_tier_passes(windows):
    run = windows.run(
        windows.python, "-m", "pytest", "-q", "--color=no", "--tb=short", "--maxfail=10", r"--basetemp=C:\Zoë Ш\temp"
    )
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-6000:]


def test_a_stray_libtorch_in_the_real_system32_beats_path(windows):
    shutil.copy(DEBUG_APP, windows.folder / "app.exe")
    strays = [shutil.copy(dll, windows.drive / "windows/system32") for dll in RELEASE_TORCH.glob("*.dll")]
    run = windows.crtcheck("APP.EXE", "--format", "json", WINEPATH=r"C:\Zoë Ш\samples\bin\windows\release-on-debug")
    for stray in strays:
        os.remove(stray)
    finding = json.loads(run.stdout)["findings"][0]
    assert finding["rule"] == "crt-mismatch" and r"c:\windows\system32\c10.dll" in map(str.lower, finding["files"])
    assert r"the right copy is C:\Zoë Ш\samples" in finding["fixes"][0]["text"]


@pytest.mark.parametrize(("name", "encoding"), [("text", "cp1252"), ("msbuild", "cp437"), ("github", "utf-8")])
def test_each_reader_gets_its_code_page(windows, name, encoding):
    run = windows.crtcheck("C:\\Zoë Ш\\samples\\bin\\windows\\debug-on-release\\", "--format", name)
    assert run.returncode == 1 and "C:\\Zoë Ш".encode(encoding, "backslashreplace") in run.stdout


def test_cmd_mangles_a_quoted_folder_and_the_message_says_so(windows):
    (windows.drive / "event.cmd").write_text(
        f'@Z:{windows.python} -m crtcheck "C:\\out dir\\" --format msbuild\r\n'.replace("/", "\\")
    )
    run = windows.run("cmd", "/c", r"C:\event.cmd")
    assert run.returncode == 2 and b"trailing backslash" in run.stdout
