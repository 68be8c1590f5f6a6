"""The text of --explain: a rule, or an error that the user saw."""

import textwrap

from crtcheck._model.report import UsageError
from crtcheck._rules.errors import errors_like
from crtcheck._rules.rule import Rule
from crtcheck._rules.table import RULES

_NEXT_STEP = "Run crtcheck on the program, the objects or the project to learn which it is."


def explain(text: str) -> str:
    if text.lower() in RULES:
        return _filled(_of_rule(RULES[text.lower()]))
    errors = errors_like(text)
    if not errors:
        raise UsageError(f"there is no rule or known error {text}; the rules are {', '.join(RULES)}")
    paragraphs = []
    for error in errors:
        paragraphs.append(error.seen.replace("`", ""))
        if error.remark:
            paragraphs.append(f"  No rule finds this. {error.remark.replace('`', '')}.")
        for name in error.rules.split():
            paragraphs.append(f"  {name}: {RULES[name].summary}. {RULES[name].remedy}")
    if any(error.rules for error in errors):
        paragraphs.append(_NEXT_STEP)
    return _filled(paragraphs)


def _of_rule(rule: Rule) -> list[str]:
    return [f"{rule.name}: {rule.summary}", rule.description, f"Not reported: {rule.near_miss}", f"Fix: {rule.remedy}"]


def _filled(paragraphs: list[str]) -> str:
    blocks = []
    for paragraph in paragraphs:
        indent = "  " if paragraph.startswith(" ") else ""
        blocks.append(textwrap.fill(paragraph, 79, subsequent_indent=indent, break_on_hyphens=False))
    return "\n\n".join(blocks) + "\n"
