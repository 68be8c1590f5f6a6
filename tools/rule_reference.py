"""Writes docs/rules.md and docs/errors.md from the package's tables: `python tools/rule_reference.py`."""

import re
import textwrap
from pathlib import Path

from crtcheck._rules.errors import ERRORS
from crtcheck._rules.table import RULES

DOCS = Path(__file__).resolve().parent.parent / "docs"
GENERATED = "<!-- Written by tools/rule_reference.py. -->"


def rules_page():
    blocks = ["# Rules", GENERATED, "`crtcheck --explain RULE` prints the same."]
    for rule in RULES.values():
        texts = (f"{rule.summary}.", rule.description, f"Not reported: {rule.near_miss}", f"Fix: {rule.remedy}")
        summary, *rest = (re.sub(r"\S*[_*<]\S*[^\s.,:;]", r"`\g<0>`", text) for text in texts)
        blocks += [f"## {rule.name}", f"**{summary}**", *rest]
    return "\n\n".join(textwrap.fill(block, 120, break_on_hyphens=False) for block in blocks) + "\n"


def errors_page():
    lines = ["# From an error to its rule", "", GENERATED, ""]
    lines += ["`crtcheck --explain LNK2038` looks an error up in this table. The [rules](rules.md) have the fixes."]
    for system in dict.fromkeys(error.system for error in ERRORS):
        lines += ["", f"## {system}", "", "| What you saw | Rule |", "| --- | --- |"]
        for error in ERRORS:
            if error.system == system:
                rules = ", ".join(f"`{name}`" for name in error.rules.split()) or f"None. {error.remark}"
                lines.append(f"| {error.seen} | {rules} |")
    return "\n".join(lines) + "\n"


PAGES = {DOCS / "rules.md": rules_page, DOCS / "errors.md": errors_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8", newline="\n")
