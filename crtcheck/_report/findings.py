"""Runs the rules, and drops what the user has asked to ignore."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from crtcheck._model.facts import Facts
from crtcheck._model.report import Finding, Location
from crtcheck._rules.rule import Problem, unique
from crtcheck._rules.table import RULES, rule_named


def findings_of(facts: Facts) -> Iterator[Finding]:
    for rule in RULES.values():
        for problem in rule.check(facts):
            yield _finding(rule.name, facts, problem)


class Ignores:
    """The patterns of --ignore."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._globs: dict[str, list[str]] = {}
        for pattern in patterns:
            name, _, glob = pattern.partition(":")
            self._globs.setdefault(rule_named(name).name, []).append(glob.lower() or "*")

    def covers(self, finding: Finding) -> bool:
        """Ignoring one of several files that only share a report must not hide the others."""
        globs = self._globs.get(finding.rule, [])
        matched = set()
        for file in finding.files:
            name = os.path.basename(file).lower()
            if any(fnmatchcase(name, glob) for glob in globs):
                matched.add(name)
        separate = {name.lower() for name in finding._separate}
        return bool(matched) and not matched < separate


def _finding(rule: str, facts: Facts, problem: Problem) -> Finding:
    pointer = problem.pointer
    return Finding(
        rule=rule,
        severity=problem.severity,
        subject=facts.scenario.subject,
        files=tuple(unique(map(str, problem.files))),
        message=problem.message,
        fixes=tuple(problem.fixes),
        location=Location(str(pointer.place.file), pointer.place.line) if pointer else None,
        _pointer=f"{pointer.place.file.name}:{pointer.place.line}: {pointer.remark}" if pointer else "",
        _configuration=facts.unbuilt.configuration.label if facts.unbuilt else "",
        _details=tuple(problem.details),
        _table=tuple(problem.table),
        _separate=tuple(problem.separate),
        _shared_cause=problem.shared_cause,
    )
