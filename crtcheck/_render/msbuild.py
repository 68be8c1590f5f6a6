"""MSBuild's canonical format: one line a finding, since the Error List shows no more."""

import re

from crtcheck._model.report import Report
from crtcheck._render import inert, summary


def render(report: Report) -> str:
    lines = []
    for finding in summary.problems(report):
        # An error line fails the build even after exit status 0, so the level follows --fail-on.
        level = "error" if report.fails(finding) else "warning"
        text = " | ".join([finding.message, *summary.remedies(finding)])
        lines.append(f"{_origin(finding.subject)} : {level} {finding.rule}: {inert.line(text)}")
        lines += [inert.line(f"  {evidence}") for evidence in finding.evidence]
    if not lines and (verdict := summary.verdict(report)):
        lines.append(inert.line(f"crtcheck: {verdict}"))
    elif report.ignored:
        lines.append(f"crtcheck: {summary.counts(report)}")
    return "".join(f"{line}\n" for line in lines)


def _origin(path: str) -> str:
    """MSBuild allows only a drive's colon here, and looks for the level in the first 400 characters."""
    path = inert.line(path.replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\"))
    is_usable = (
        len(path) < 300
        and re.fullmatch(r"(?:[A-Za-z]:)?[^:]+", path)
        and not re.search(r"(?i)(?<!\S)(error|warning)( \S*)?\s*$", path)
    )
    return path if is_usable else "crtcheck"
