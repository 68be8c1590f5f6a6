import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from scene import ROOT


@pytest.fixture(autouse=True)
def crtcheck_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


class Windows:
    """Windows Python under Wine, with the built wheel. CRTCHECK_WINDOWS_PYTHON names its python.exe."""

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


@pytest.fixture(scope="session")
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


@pytest.fixture
def dotnet(tool, monkeypatch):
    """The start of the command that runs the .NET SDK's MSBuild."""
    for name in ("DOTNET_CLI_TELEMETRY_OPTOUT", "DOTNET_NOLOGO", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"):
        monkeypatch.setenv(name, "1")
    return [tool("dotnet"), "msbuild", "-nodeReuse:false"]
