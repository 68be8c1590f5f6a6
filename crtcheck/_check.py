"""The pipeline: inputs, scenarios, graphs, facts, findings."""

import os
from collections.abc import Iterable
from pathlib import Path

from crtcheck._facts.gather import gather
from crtcheck._files.environment import read_environment
from crtcheck._files.files import Files
from crtcheck._formats.binaries import Binaries
from crtcheck._inputs.plan import plan, useless_options
from crtcheck._inputs.request import PathLike, Request, options_of, texts
from crtcheck._loader.load import load
from crtcheck._model.binary import Kind, Unreadable
from crtcheck._model.report import Report
from crtcheck._report.collector import Collector
from crtcheck._scenarios.choice import scenario_for


def check(
    paths: PathLike | Iterable[PathLike],
    *,
    libtorch: PathLike | None = None,
    path: PathLike | Iterable[PathLike] = (),
    expect: str | None = None,
    fail_on: str = "error",
    ignore: str | Iterable[str] = (),
) -> Report:
    """Checks programs, libraries, objects and folders. The arguments are the command's options.

    An input that cannot be read goes under `not_checked`. An argument that makes no sense raises `UsageError`.
    """
    request = Request(
        paths=texts(paths),
        libtorch=None if libtorch is None else os.fspath(libtorch),
        path=texts(path),
        expect=expect,
        fail_on=fail_on,
        ignore=texts(ignore),
    )
    return run(request, Binaries(Files(read_environment())))


def run(request: Request, binaries: Binaries) -> Report:
    request.validate()
    collector = Collector(request.ignore, request.fail_on)
    files = binaries.files
    options = options_of(request, files)
    work = plan(request.paths, binaries)
    for subject, cause in work.bad_inputs:
        collector.add_bad_input(subject, cause)
    loaded: set[Path] = set()
    for group in work.groups:
        root = group.inputs[0]
        if root.kind is Kind.LIBRARY and files.real_path(root.path) in loaded:
            continue  # it was judged in the process that loads it
        try:
            scenario = scenario_for(group.subject, group.inputs, options, binaries)
            graph = load(scenario, binaries)
            facts = gather(scenario, graph, binaries)
        except Unreadable as fault:
            collector.add_bad_input(group.subject, str(fault))
            continue
        loaded.update(files.real_path(module.path) for module in graph.modules)
        collector.add_unchecked(group.subject, useless_options(options, root.system, binaries))
        collector.add(facts)
    return collector.report()
