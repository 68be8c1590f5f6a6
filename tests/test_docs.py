"""The docs say what the product does."""

import json
import re

import pytest
import rule_reference
from scene import ROOT, WINDOWS

from crtcheck import _cli
from crtcheck._model import limits
from crtcheck._model.graph import Origin
from crtcheck._rules.table import RULES

PAGES = [ROOT / "README.md", ROOT / "samples/README.md", *sorted((ROOT / "docs").iterdir())]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("path", rule_reference.PAGES, ids=lambda path: path.name)
def test_the_generated_pages_are_current(path):
    assert page(path) == rule_reference.PAGES[path]()


def test_the_readme_shows_the_samples_real_report(command):
    sample = WINDOWS / "release-on-debug"
    out = command(sample / "MyChessCpp.exe").out
    assert out.replace(str(sample), r"C:\crtcheck\samples\bin\windows\release-on-debug") in page("README.md")


def test_the_pasted_post_build_event_is_the_tested_one():
    event = page("samples/integration/post-build-event.txt")
    assert event in page("README.md") and event in page("docs/integration.md")


def test_each_option_rule_field_and_limit_is_documented(command):
    fields = set(Origin)
    json.loads(command(WINDOWS / "release-on-debug", "--format", "json").out, object_hook=fields.update)
    bounds = (limits.MODULES, limits.IMPORTS, limits.NAME_BYTES, limits.ARCHIVE_MEMBERS, limits.FORWARDER_DEPTH)
    for name, terms in {
        "usage": [f"`{option.opts[-1]}" for option in _cli._command.params[1:]],
        "errors": [f"`{rule}`" for rule in RULES],
        "api": [f"`{field}`" for field in fields],
        "limits": [f"| {bound:,} |" for bound in bounds],
    }.items():
        assert [term for term in terms if term not in page(f"docs/{name}.md")] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", page(path)):
        assert f"# {anchor.replace('-', ' ')}\n" in page(path.parent / target).lower() or not anchor
