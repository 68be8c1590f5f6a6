import os
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def crtcheck_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
