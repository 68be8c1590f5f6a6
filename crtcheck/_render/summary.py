"""The sentences about a run as a whole, which all formats share."""

import collections
import os

from crtcheck._model.report import Finding, Report, Severity


def counts(report: Report) -> str:
    tally = collections.Counter(finding.severity for finding in report.findings)
    parts = [
        f"{tally[level]} {level}{'s' * (tally[level] > 1)}"
        for level in (Severity.ERROR, Severity.WARNING)
        if tally[level]
    ]
    return ", ".join(parts + [f"{report.ignored} ignored"] * bool(report.ignored))


def problems(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.severity is not Severity.NOTE]


def verdict(report: Report) -> str:
    """For a run without errors and warnings: what was checked, and against which LibTorch."""
    inputs = [module for module in report.modules if module.needed_by is None]
    if not inputs:
        return ""
    what = f"{len(inputs)} files"
    if len(inputs) == 1:
        what = inputs[0].name + (f" ({inputs[0].runtime.value})" if inputs[0].runtime else "")
    loaded = {entry.path: entry for entry in reversed(report.libtorch) if entry.loaded}
    against = " and ".join(entry._description for entry in list(loaded.values())[:3])
    if not loaded:
        others = {module.path for module in report.modules if module.needed_by}
        against = f"{len(others)} librar{'y' if len(others) == 1 else 'ies'}, no LibTorch" if others else "no LibTorch"
    if (
        len(loaded) == 1
        and all(os.path.dirname(m.path or "") in loaded and m.found_by == "input" for m in inputs)
        and all(entry._description.endswith(entry.path) for entry in report.libtorch)
    ):
        sentences = [f"no problem found in {against}"]
    else:
        sentences = [f"no problem found in {what}, with {against}"]
    sentences += [f"it was linked with {entry._description}" for entry in report.libtorch if not entry.loaded][:1]
    sentences += [finding.message for finding in report.findings][:1]
    return "; ".join(sentences + [counts(report)] * bool(report.ignored))


def not_checked(report: Report, *, most: int = 3, routine: bool = True) -> list[str]:
    shown = (entry for entry in report.not_checked if not entry.bad_input and (routine or not entry._is_routine))
    ordered = sorted(shown, key=lambda entry: entry._is_routine)
    entries = list(dict.fromkeys(f"{entry.what} ({entry.reason})" for entry in ordered))
    return entries if len(entries) <= most else [*entries[: most - 1], f"{len(entries) - most + 1} more (see --tree)"]


def remedies(finding: Finding) -> list[str]:
    """Each fix, with its URL, as one sentence."""
    return [
        " ".join(filter(None, ("Or" if index else "Fix -", fix.text, fix.url and f"- {fix.url}")))
        for index, fix in enumerate(finding.fixes)
    ]
