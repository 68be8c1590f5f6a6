"""A rule's entry in the table, for --explain and for docs/rules.md."""

import textwrap

from crtcheck._rules.rule import Rule


def explain(rule: Rule) -> str:
    paragraphs = (
        f"{rule.name}: {rule.summary}",
        rule.description,
        f"Not reported: {rule.near_miss}",
        f"Fix: {rule.remedy}",
    )
    return "\n\n".join(textwrap.fill(paragraph, 79, break_on_hyphens=False) for paragraph in paragraphs) + "\n"
