"""Ordinary files of this Linux machine raise no false error."""

import sys
from pathlib import Path

import pytest
from scene import binaries
from second_opinion import assert_elf_agrees_with_lief, undefined_by_ldd

import crtcheck
from crtcheck._model.binary import Kind

pytestmark = [pytest.mark.tools, pytest.mark.skipif(sys.platform != "linux", reason="reads this system's ELF files")]


@pytest.fixture(scope="module")
def files():
    def some(folder, pattern):
        paths = (path for path in sorted(Path(folder).glob(pattern)) if not path.is_symlink())
        return [path for path in paths if binaries().guess_kind(path) is Kind.LIBRARY][:100]

    return some("/usr/bin", "*") + some("/usr/lib", "*-linux-gnu/lib*.so.*")


def test_their_tables_agree_with_lief(files):
    for path in files:
        assert_elf_agrees_with_lief(path)


def test_the_loader_finds_all_names_of_the_programs_too(files, tool):
    assert [path for path in files[:100] if undefined_by_ldd(tool("ldd"), path)] == []


def test_200_programs_and_libraries(files):
    report = crtcheck.check(files)
    assert len(files) == 200
    assert report.exit_status == 0, [finding.message for finding in report.findings]
