"""Real LibTorch releases, from PyTorch's wheels. They are kept in the user's cache folder."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crtcheck"


def windows(package, version, top_folder=None):
    python = "3.9" if version.startswith("1.") else "3.11"
    return _unpacked(package, version, "win_amd64", python, [[]]) / (top_folder or package)


def linux_cpu(version):
    indexes = [[], ["--extra-index-url", "https://download.pytorch.org/whl/cpu"]]
    return _unpacked("torch", f"{version}+cpu", "manylinux_2_28_x86_64", "3.11", indexes) / "torch"


def _unpacked(package, version, platform, python, indexes):
    folder = CACHE / f"{package}-{version}-{platform}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            download = [
                sys.executable,
                "-m",
                "pip",
                "download",
                "-q",
                "--no-deps",
                "--only-binary=:all:",
                "-d",
                scratch,
            ]
            download += [f"--platform={platform}", f"--python-version={python}", f"{package}=={version}"]
            if not any(subprocess.run([*download, *index]).returncode == 0 for index in indexes):
                raise RuntimeError(f"cannot download {package} {version}")
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                wheel.extractall(Path(scratch) / "content")
            shutil.move(Path(scratch) / "content", folder)
    return folder
