"""The sentences about a run as a whole, which all formats share."""

import collections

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
    if not report.modules:
        return ""
    linked = [f"it was linked with {entry._description}" for entry in report.libtorch if not entry.loaded]
    notes = [finding.message for finding in report.findings]
    return "; ".join(filter(None, [_checked(report), *linked[:1], *notes[:1], counts(report)]))


def _checked(report: Report) -> str:
    inputs = [module for module in report.modules if module.needed_by is None]
    first, count = inputs[0], len({module.path for module in report.modules if module.path})
    libtorches = {entry.path: entry._description for entry in reversed(report.libtorch) if entry.loaded}
    against = " and ".join(list(libtorches.values())[:3])
    none = f"no {'other ' * bool(report.ignored)}problem found in"
    if libtorches and all(entry._is_input for entry in report.libtorch):
        return f"{none} {against}"
    what = first.name + (f" ({first.runtime.value})" if first.runtime else "")
    if libtorches:
        return f"{none} {what if len(inputs) == 1 else f'{len(inputs)} inputs'}, with {against}"
    others = "" if count == 1 else f" and {count - 1} more file{'s' * (count > 2)}"
    return f"{none} {what}{others}; no LibTorch was involved"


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
