"""The report for people. Its first line says what is wrong, and its last what to do."""

import collections
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crtcheck._model.report import Finding, Fix, ModuleInfo, Report, Severity
from crtcheck._render import inert, summary

_COLORS = {Severity.ERROR: "RED", Severity.WARNING: "YELLOW"}


class _Line(NamedTuple):
    text: str = ""
    label: str = ""  # the start of the text that is coloured
    color: str = "RESET"  # colorama's name for it
    hang: int | None = None  # the indent of continuation lines; None is never wrapped


def render(report: Report, *, color: bool = False, width: int | None = None, tree: bool = False) -> str:
    """Only a terminal has a width. Elsewhere lines stay whole, for grep and for copying."""
    lines = []
    for text, label, hue, hang in _lines(report, tree):
        text = inert.printable(text)
        wrapped = [text]
        if width and hang is not None:
            wrapped = textwrap.wrap(
                text, width - 1, subsequent_indent=" " * hang, break_long_words=False, break_on_hyphens=False
            )
        first, *rest = map(inert.line, wrapped or [""])
        if color and label:
            from colorama import Fore, Style  # it imports ctypes, which a piped run can spare

            first = first.replace(label, f"{Style.BRIGHT}{getattr(Fore, hue)}{label}{Style.RESET_ALL}", 1)
        lines += [first, *rest]
    return "".join(f"{line}\n" for line in lines)


def _lines(report: Report, tree: bool) -> Iterator[_Line]:
    problems = summary.problems(report)
    skipped = summary.not_checked(report, most=len(report.not_checked) if tree else 3, routine=tree or not problems)
    named = dict.fromkeys(entry._description for entry in report.libtorch if entry._is_input and problems)
    remarks = [*(f"checked: {name}" for name in named), *[f"not checked: {'; '.join(skipped)}"] * bool(skipped)]
    footer = [_Line(remark, hang=2) for remark in remarks]
    has_subjects = len({module.subject for module in report.modules}) > 1
    if len(problems) == 1 and not (report.ignored or tree):
        yield from _finding(problems[0], has_subjects, remarks)
        return
    for finding in problems:
        yield from (*_finding(finding, has_subjects), _Line())
    if tree:
        yield from (*_tree(report.modules), _Line())
    if problems:
        first = ". Start with the first:" if len(problems) > 1 else ":"
        yield from (*footer, _Line(summary.counts(report) + first))
        yield from _fixes(problems[0].fixes[:1])
    elif verdict := summary.verdict(report):
        label = "ok" if report.exit_status == 0 else "the other inputs"
        yield from (_Line(f"{label}: {verdict}", label, "GREEN", hang=2), *footer)


def _finding(finding: Finding, with_subject: bool, remarks: Sequence[str] = ()) -> Iterator[_Line]:
    label = f"{finding.severity}[{finding.rule}]"
    yield _Line(f"{label}: {finding.message}", label, _COLORS[finding.severity], hang=2)
    yield _Line()
    if finding._table:
        yield from (_Line(f"  {row}") for row in _columns(finding._table))
        yield _Line()
    if with_subject:
        yield _Line(f"  input: {finding.subject}")
    yield from (
        _Line(f"  {detail}", hang=6 if detail.startswith(" ") else 4) for detail in (*finding._details, *remarks)
    )
    yield _Line()
    yield from _fixes(finding.fixes)


def _fixes(fixes: Sequence[Fix]) -> Iterator[_Line]:
    for index, fix in enumerate(fixes):
        label = "or: " if index else "fix:"
        yield _Line(f"  {label} {fix.text}", label, "GREEN", hang=7)
        yield from [_Line(f"       {fix.url}")] if fix.url else []


def _columns(table: Sequence[Sequence[str]]) -> list[str]:
    rows = [[inert.printable(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _tree(modules: Sequence[ModuleInfo]) -> Iterator[_Line]:
    children = collections.defaultdict(list)
    for module in modules:
        children[module.subject, module.needed_by].append(module)
    stack = [(module, 0) for module in reversed(modules) if module.needed_by is None]
    while stack:
        module, depth = stack.pop()
        indent, level = "  " * min(depth, 20), module.iterator_level
        facts = [
            module.machine if depth == 0 else "",
            module.runtime.value if module.runtime else "",
            f"level {level.value} ({level.evidence if level.observed else 'assumed'})" if level else "",
            "delay-loaded" * module.delay_loaded,
            module._reason if depth else "",
        ]
        yield _Line(
            f"{indent}{module.name}  {', '.join(filter(None, facts))}",
            module.name,
            "RESET" if module.path else "RED",
            len(indent) + 4,
        )
        if module.path:
            yield _Line(f"{indent}  = {module.path}")
            yield from (_Line(f"{indent}  wins over {path}") for path in module.shadows)
            stack += [(child, depth + 1) for child in reversed(children.pop((module.subject, module.path), []))]
