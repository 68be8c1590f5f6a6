"""The JSON report. Its fields are kept for good: see docs/api.md."""

import dataclasses
import json

from crtcheck._model.report import Report
from crtcheck._render import inert

_SCHEMA = 1


def render(report: Report) -> str:
    return dumps(
        {
            "schema": _SCHEMA,
            "findings": [_public(finding) | {"evidence": finding.evidence} for finding in report.findings],
            "modules": list(map(_public, report.modules)),
            "libtorch": list(map(_public, report.libtorch)),
            "not_checked": list(map(_public, report.not_checked)),
            "ignored": report.ignored,
        }
    )


def dumps(document: object) -> str:
    """ASCII, and inert in a build log too. JSON's own escapes leave every string as it is."""
    lines = json.dumps(document, indent=2).replace("##", r"#\u0023").replace("\x7f", r"\u007f").splitlines()
    return "".join(f"{inert.json_line(line)}\n" for line in lines)


def _public(entry: object) -> dict[str, object]:
    return {name: value for name, value in dataclasses.asdict(entry).items() if not name.startswith("_")}  # type: ignore[call-overload]
