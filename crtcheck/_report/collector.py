"""Gathers what all scenarios of a run have shown into one report, with each cause once."""

import collections
import os
from collections.abc import Hashable, Iterable
from dataclasses import replace

from crtcheck._model.binary import Kind
from crtcheck._model.facts import Facts
from crtcheck._model.graph import Unchecked
from crtcheck._model.report import Finding, LibTorchInfo, ModuleInfo, NotChecked, Report, Severity
from crtcheck._report import inventory
from crtcheck._report.findings import Ignores
from crtcheck._rules.shared.wording import listed

_NOUNS = {Kind.PROGRAM: "program", Kind.LIBRARY: "library", Kind.OBJECT: "link", Kind.ARCHIVE: "link"}


class Collector:
    def __init__(self, ignore: Iterable[str], fail_on: str) -> None:
        self._ignores = Ignores(ignore)
        self._fail_on = fail_on
        self._findings: dict[Hashable, Finding] = {}  # by their causes
        self._sharers: dict[Hashable, list[str]] = collections.defaultdict(list)
        self._ignored: set[Hashable] = set()
        self._modules: list[ModuleInfo] = []
        self._libtorches: list[LibTorchInfo] = []
        self._not_checked: list[NotChecked] = []
        self._tally: collections.Counter[str] = collections.Counter()

    def add(self, facts: Facts, findings: Iterable[Finding], *, is_in_a_tree: bool = False) -> None:
        scenario = facts.scenario
        for finding in findings:
            cause = _cause(facts, finding, is_in_a_tree)
            if self._ignores.covers(finding):
                self._ignored.add(cause)
            elif cause not in self._findings:
                self._findings[cause] = finding
            elif scenario.root.kind is Kind.PROGRAM:
                self._sharers[cause].append(facts.unbuilt.configuration.label if facts.unbuilt else scenario.subject)
            elif len(finding.files) > len(self._findings[cause].files):  # the fullest account of a shared cause
                self._findings[cause] = finding
        self._tally[_NOUNS[scenario.root.kind] if scenario.is_built else "configuration"] += 1
        if scenario.is_built or facts.unbuilt:
            self._modules += inventory.modules(facts)
        self._libtorches += inventory.libtorches(facts)
        self.add_unchecked(scenario.subject, facts.unchecked)

    def add_unchecked(self, subject: str, entries: Iterable[Unchecked]) -> None:
        for entry in entries:
            self._not_checked.append(NotChecked(subject, entry.what, entry.reason, _is_routine=entry.is_routine))

    def add_bad_input(self, subject: str, cause: str) -> None:
        self._not_checked.append(NotChecked(subject, subject, cause, bad_input=True))

    def report(self) -> Report:
        findings = [_with_sharers(finding, self._sharers[cause]) for cause, finding in self._findings.items()]
        findings.sort(key=lambda finding: list(Severity).index(finding.severity))
        return Report(
            findings=tuple(findings),
            modules=tuple(self._modules),
            libtorch=tuple(dict.fromkeys(self._libtorches)),
            not_checked=tuple(dict.fromkeys(self._not_checked)),
            ignored=len(self._ignored),
            fail_on=self._fail_on,
            _tally=tuple(self._tally.items()),
        )


def _cause(facts: Facts, finding: Finding, is_in_a_tree: bool) -> Hashable:
    """What is equal for findings that one change would end.

    Libraries share the faults of what they load. Programs that were named each get their own findings.
    """
    root = facts.scenario.root
    urls = tuple(fix.url for fix in finding.fixes)
    if finding.location and (is_in_a_tree or not facts.scenario.is_built):
        return finding.rule, finding.severity, finding.location, facts.flavor(facts.graph.root), urls
    if root.kind is not Kind.PROGRAM:
        return finding.rule, finding.severity, finding._shared_cause or finding.files
    if is_in_a_tree and facts.scenario.is_built:
        others = frozenset(file for file in finding.files if file != os.fspath(root.path))
        if others:
            return finding.rule, finding.severity, others, facts.flavor(facts.graph.root), urls
    return finding.rule, finding.subject, finding.message, finding.files


def _with_sharers(finding: Finding, sharers: list[str]) -> Finding:
    if not sharers:
        return finding
    return replace(finding, _details=(*finding._details, f"the same for: {listed(sharers, most=8)}"))
