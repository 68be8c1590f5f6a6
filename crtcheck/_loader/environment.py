"""The machine that crtcheck runs on, read once and passed on as data."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

_MACHINES = {"amd64": "x64", "x86_64": "x64", "aarch64": "arm64", "i686": "x86"}


class Environment(NamedTuple):
    current_folder: Path
    variables: Mapping[str, str] = {}  # by upper-case name
    machine: str = "x64"
    windows_folder: Path | None = None  # None off Windows
    linux_root: Path | None = None  # None off Linux
    is_32_bit_process: bool = False
    python_folders: tuple[Path, ...] = ()  # where this interpreter finds packages
    is_network_drive: Callable[[str], bool] = lambda drive: False

    def folders_in(self, variable: str) -> list[Path]:
        entries = (entry.strip().strip('"') for entry in self.variables.get(variable, "").split(os.pathsep))
        return [self.current_folder / entry for entry in entries if entry]

    def is_local(self, recorded: str) -> bool:
        """Opening a path that a file names must not reach the network: Windows would log in there."""
        path = recorded.replace("\\", "/")
        return not path.startswith(("//", "/??/")) and "\0" not in path and not self.is_network_drive(path[:2].upper())


def _is_network_drive(drive: str) -> bool:
    if sys.platform != "win32":
        return False
    import ctypes

    remote = 4
    return drive.endswith(":") and ctypes.windll.kernel32.GetDriveTypeW(f"{drive}\\") == remote


def read_environment() -> Environment:
    variables = {name.upper(): value for name, value in os.environ.items()}
    if sys.platform == "win32":
        machine = variables.get("PROCESSOR_ARCHITEW6432") or variables.get("PROCESSOR_ARCHITECTURE", "AMD64")
    else:
        machine = os.uname().machine
    return Environment(
        Path.cwd(),
        variables,
        _MACHINES.get(machine.lower(), machine.lower()),
        windows_folder=Path(variables.get("SYSTEMROOT", r"C:\Windows")) if sys.platform == "win32" else None,
        linux_root=Path("/") if sys.platform == "linux" else None,
        is_32_bit_process=sys.maxsize < 1 << 32,
        python_folders=tuple(Path(entry) for entry in sys.path if entry.endswith("-packages")),
        is_network_drive=_is_network_drive,
    )
