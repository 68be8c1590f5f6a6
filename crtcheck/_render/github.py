"""Annotations and a job summary for GitHub Actions."""

from crtcheck._model.report import Finding, Report, Severity
from crtcheck._render import inert, summary

_ANNOTATIONS_PER_LEVEL = 10
_MESSAGE_LENGTH = 4000
_SUMMARY_BYTES = 900_000  # GitHub drops a summary past 1 MiB
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}


def render(report: Report) -> str:
    lines = []
    for severity, level in _LEVELS.items():
        findings = [finding for finding in report.findings if finding.severity is severity]
        lines += [_annotation(level, finding) for finding in findings[:_ANNOTATIONS_PER_LEVEL]]
        lines += [
            inert.line(" | ".join([f"{level}[{finding.rule}]: {finding.message}", *summary.remedies(finding)]))
            for finding in findings[_ANNOTATIONS_PER_LEVEL:]
        ]
    for entry in summary.not_checked(report, routine=False):
        lines.append(f"::notice title=crtcheck::{_escape(inert.line(f'not checked: {entry}'))}")
    closing = summary.counts(report) if summary.problems(report) else summary.verdict(report)
    if closing:
        lines.append(inert.line(f"crtcheck: {closing}"))
    return "".join(f"{line}\n" for line in lines)


def job_summary(report: Report) -> str:
    bad_inputs = [entry for entry in report.not_checked if entry.bad_input]
    problems = summary.problems(report)
    text = f"## crtcheck: {summary.counts(report) if problems else 'bad input' if bad_inputs else 'passed'}\n\n"
    blocks = [f"{inert.markdown(f'{entry.what} {entry.reason}')}\n\n" for entry in bad_inputs]
    blocks += map(_section, problems) if problems else [f"{inert.markdown(summary.verdict(report))}\n\n"]
    blocks += [f"Not checked: {inert.markdown(entry)}\n\n" for entry in summary.not_checked(report, most=10)]
    size = 0
    for block in blocks:
        if (size := size + len(block.encode())) > _SUMMARY_BYTES:
            return text + "The rest is in the log.\n"
        text += block
    return text


def _annotation(level: str, finding: Finding) -> str:
    lines = (finding.message, *summary.remedies(finding), *finding.evidence)
    message = _escape("\n".join(map(inert.line, lines))[:_MESSAGE_LENGTH])
    file = _escape(inert.line(finding.subject)).replace(":", "%3A").replace(",", "%2C")
    return f"::{level} file={file},title=crtcheck {finding.rule}::{message}"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def _section(finding: Finding) -> str:
    lines = [f"### {finding.severity.title()}: {finding.rule}", "", inert.markdown(finding.message), ""]
    if finding._table:
        header, *rows = ("| " + " | ".join(map(inert.markdown, row)) + " |" for row in finding._table)
        lines += [header, "|" + " --- |" * len(finding._table[0]), *rows, ""]
    lines += [f"- {inert.markdown(detail.strip())}" for detail in (f"input: {finding.subject}", *finding._details)]
    for index, fix in enumerate(finding.fixes):
        link = f" [{fix.url.rstrip('/').rpartition('/')[2]}]({fix.url})" if fix.url else ""
        lines += ["", f"**{'Or' if index else 'Fix'}:** {inert.markdown(fix.text)}{link}"]
    return "\n".join(lines) + "\n\n"
