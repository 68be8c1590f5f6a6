"""Gathers what all scenarios of a run have shown into one report."""

from collections.abc import Iterable

from crtcheck._model.binary import Kind
from crtcheck._model.facts import Facts
from crtcheck._model.graph import Unchecked
from crtcheck._model.report import Finding, LibTorchInfo, ModuleInfo, NotChecked, Report, Severity
from crtcheck._report import inventory
from crtcheck._report.findings import Ignores


class Collector:
    def __init__(self, ignore: Iterable[str], fail_on: str) -> None:
        self._ignores = Ignores(ignore)
        self._fail_on = fail_on
        self._findings: list[Finding] = []
        self._modules: list[ModuleInfo] = []
        self._libtorches: list[LibTorchInfo] = []
        self._not_checked: list[NotChecked] = []
        self._causes: set[tuple[str, tuple[str, ...]]] = set()

    def add(self, facts: Facts, findings: Iterable[Finding]) -> None:
        for finding in findings:
            cause = (finding.rule, finding.files)
            # The libraries of one folder share their faults; each program is a process of its own.
            if facts.scenario.root.kind is Kind.PROGRAM or cause not in self._causes:
                self._findings.append(finding)
            self._causes.add(cause)
        self._modules += inventory.modules(facts)
        self._libtorches += inventory.libtorches(facts)
        self.add_unchecked(facts.scenario.subject, facts.unchecked)

    def add_unchecked(self, subject: str, entries: Iterable[Unchecked]) -> None:
        for entry in entries:
            self._not_checked.append(NotChecked(subject, entry.what, entry.reason, _is_routine=entry.is_routine))

    def add_bad_input(self, subject: str, cause: str) -> None:
        self._not_checked.append(NotChecked(subject, subject, cause, bad_input=True))

    def report(self) -> Report:
        kept = [finding for finding in self._findings if not self._ignores.covers(finding)]
        kept.sort(key=lambda finding: list(Severity).index(finding.severity))
        return Report(
            findings=tuple(kept),
            modules=tuple(self._modules),
            libtorch=tuple(self._libtorches),
            not_checked=tuple(self._not_checked),
            ignored=len(self._findings) - len(kept),
            fail_on=self._fail_on,
        )
