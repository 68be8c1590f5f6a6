"""Writes docs/rules.md from the rule table: `python tools/rule_reference.py`."""

import re
import textwrap
from pathlib import Path

from crtcheck._rules.table import RULES

PAGE = Path(__file__).resolve().parent.parent / "docs/rules.md"


def markdown():
    blocks = ["# Rules", "<!-- Written by tools/rule_reference.py. -->", "`crtcheck --explain RULE` prints the same."]
    for rule in RULES.values():
        texts = (f"{rule.summary}.", rule.description, f"Not reported: {rule.near_miss}", f"Fix: {rule.remedy}")
        summary, *rest = (re.sub(r"\S*[_*<]\S*[^\s.,:;]", r"`\g<0>`", text) for text in texts)
        blocks += [f"## {rule.name}", f"**{summary}**", *rest]
    return "\n\n".join(textwrap.fill(block, 120, break_on_hyphens=False) for block in blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(markdown(), encoding="utf-8", newline="\n")
