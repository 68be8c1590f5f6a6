"""Ordinary files of this Linux machine raise no false error."""

import sys
from pathlib import Path

import pytest
from scene import binaries

import crtcheck
from crtcheck._model.binary import Kind

pytestmark = [pytest.mark.tools, pytest.mark.skipif(sys.platform != "linux", reason="reads this system's ELF files")]


def test_200_programs_and_libraries():
    def some(folder, pattern):
        paths = (path for path in sorted(Path(folder).glob(pattern)) if not path.is_symlink())
        return [path for path in paths if binaries().guess_kind(path) is Kind.LIBRARY][:100]

    files = some("/usr/bin", "*") + some("/usr/lib", "*-linux-gnu/lib*.so.*")
    report = crtcheck.check(files)
    assert len(files) == 200
    assert report.exit_status == 0, [finding.message for finding in report.findings]
