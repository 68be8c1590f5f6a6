"""The pipeline: paths, graphs, findings, report."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from crtcheck import _arguments, _inventory
from crtcheck._arguments import Request
from crtcheck._loader import inputs
from crtcheck._loader.build import Builder
from crtcheck._loader.disk import Disk
from crtcheck._loader.environment import Environment, read_environment
from crtcheck._model.binary import Kind
from crtcheck._model.graph import Graph
from crtcheck._model.report import Finding, LibTorchInfo, ModuleInfo, NotChecked, Report, Severity
from crtcheck._rules.table import RULES

_Path = str | os.PathLike[str]


def check(
    paths: _Path | Iterable[_Path],
    *,
    libtorch: _Path | None = None,
    path: _Path | Iterable[_Path] = (),
    expect: str | None = None,
    fail_on: str = "error",
    ignore: str | Iterable[str] = (),
) -> Report:
    """Checks programs, libraries, objects and folders. The arguments are the command's options.

    An input that cannot be read goes under `not_checked`. An argument that makes no sense raises `UsageError`.
    """
    return run(_arguments.request(paths, libtorch, path, expect, fail_on, ignore), read_environment())


def run(request: Request, environment: Environment, on_read: Callable[[Path], None] = lambda path: None) -> Report:
    disk = Disk(on_read)
    builder = Builder(request.options(disk, environment.current_folder), disk, environment)
    findings: list[Finding] = []
    modules: list[ModuleInfo] = []
    libtorches: list[LibTorchInfo] = []
    not_checked: list[NotChecked] = []
    said, ignored = set(), 0
    for outcome in inputs.graphs(request.paths, builder, disk, environment.current_folder):
        if isinstance(outcome, inputs.BadInput):
            not_checked.append(NotChecked(outcome.subject, outcome.subject, outcome.cause, bad_input=True))
            continue
        subject, graph = outcome
        for finding, separate in _findings(subject, graph):
            # The libraries of one folder share their faults; each program is a process of its own.
            if graph.root.binary.kind is Kind.PROGRAM or (finding.rule, finding.files) not in said:
                if request.ignores(finding, separate):
                    ignored += 1
                else:
                    findings.append(finding)
            said.add((finding.rule, finding.files))
        modules += _inventory.modules(subject, graph)
        libtorches += _inventory.libtorches(subject, graph)
        not_checked += (
            NotChecked(subject, what, why, _is_routine=is_routine) for what, why, is_routine in graph.skipped
        )
    findings.sort(key=lambda finding: list(Severity).index(finding.severity))
    return Report(tuple(findings), tuple(modules), tuple(libtorches), tuple(not_checked), ignored, request.fail_on)


def _findings(subject: str, graph: Graph) -> Iterator[tuple[Finding, Sequence[str]]]:
    for rule in RULES.values():
        for severity, message, files, details, fixes, table, separate in rule.check(graph):
            paths = tuple(dict.fromkeys(map(str, files)))
            finding = Finding(rule.name, severity, subject, paths, message, tuple(fixes), tuple(details), tuple(table))
            yield finding, separate
