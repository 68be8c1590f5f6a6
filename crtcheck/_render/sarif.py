"""SARIF 2.1.0, as GitHub code scanning takes it."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from crtcheck._model.report import Finding, Report
from crtcheck._render import inert, json_report, summary
from crtcheck._rules.table import RULES
from crtcheck._version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(report: Report, *, current_folder: Path, repository: Path) -> str:
    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.description},
            "help": {"text": rule.remedy},
        }
        for rule in RULES.values()
    ]
    notifications = [
        {
            "level": "error" if entry.bad_input else "note",
            "message": _message(f"Not checked: {entry.what} ({entry.reason})"),
        }
        for entry in report.not_checked
    ]
    run = {
        "tool": {"driver": {"name": "crtcheck", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": report.exit_status != 2, "toolExecutionNotifications": notifications}],
        "results": [
            _result(finding, _uri(current_folder / finding.subject, repository)) for finding in report.findings
        ],
    }
    return json_report.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _result(finding: Finding, uri: str) -> dict[str, object]:
    region = {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1}  # GitHub wants one, even in a binary
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity.value,
        "message": _message(f"{finding.message}.", *summary.remedies(finding), *finding.evidence),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }


def _message(*lines: str) -> dict[str, str]:
    """In SARIF's plain text, brackets make a link and braces a placeholder."""
    text = re.sub(
        r"[\[\]]", r"\\\g<0>", "\n".join(map(inert.printable, lines)).replace("\\[", "\\\\[").replace("\\]", "\\\\]")
    )
    return {"text": re.sub("[{}]", r"\g<0>\g<0>", text)}


def _uri(path: Path, repository: Path) -> str:
    path = Path(os.path.normpath(path))
    return (
        quote(os.fsencode(path.relative_to(repository).as_posix()))
        if path.is_relative_to(repository)
        else path.as_uri()
    )
