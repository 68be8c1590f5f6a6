"""The pipeline: inputs, scenarios, graphs, facts, findings."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from crtcheck._facts.gather import gather
from crtcheck._formats.binaries import Binaries
from crtcheck._inputs.plan import Group, Plan, options_for_programs, useless_options
from crtcheck._inputs.request import Request, options_of, with_libtorch_from_paths
from crtcheck._loader.load import load
from crtcheck._model.binary import BadZip, Kind, Rewritten, Unreadable
from crtcheck._model.facts import Facts
from crtcheck._model.project import Project
from crtcheck._model.report import Finding, Report
from crtcheck._model.scenario import Scenario
from crtcheck._report import alternatives
from crtcheck._report.collector import Collector
from crtcheck._report.findings import findings_of, findings_of_configuration
from crtcheck._scenarios.choice import scenario_for
from crtcheck._scenarios.options import Options


def run(request: Request, binaries: Binaries) -> Report:
    request.validate()
    collector = Collector(request.ignore, request.fail_on)
    with contextlib.closing(binaries.files):
        try:
            request = with_libtorch_from_paths(request, binaries.files)
            options = options_of(request, binaries)
            plan = Plan(request.paths, binaries, recursive=request.recursive)
            for subject, cause in plan.bad_inputs:
                collector.add_bad_input(subject, cause)
            for subject, entry in plan.unchecked:
                collector.add_unchecked(subject, [entry])
            _judge_groups(plan.groups(), options, binaries, collector)
            if plan.projects:
                _judge_projects(plan.projects, options, binaries, collector)
        except BadZip as fault:
            collector.add_bad_input(str(fault.path), str(fault))
    return collector.report()


def _judge_groups(groups: Iterable[Group], options: Options, binaries: Binaries, collector: Collector) -> None:
    files = binaries.files
    loaded: set[Path] = set()
    for group in groups:
        root = group.inputs[0]
        if root.kind is Kind.LIBRARY and files.real_path(root.path) in loaded and not group.rival_runtimes:
            continue  # it was judged in the process that loads it
        try:
            facts, findings = _judge(group, options, binaries)
        except Unreadable as fault:
            collector.add_bad_input(group.subject, str(fault))
            continue
        is_another_process = root.kind is Kind.PROGRAM and options.host_is_named and root is not options.host
        if not is_another_process:
            loaded.update(files.real_path(module.path) for module in facts.graph.modules)
        collector.add_unchecked(group.subject, useless_options(options, root.system, binaries))
        collector.add(facts, findings, is_in_a_tree=group.is_in_a_tree)


def _judge(group: Group, options: Options, binaries: Binaries) -> tuple[Facts, list[Finding]]:
    host = options.host if options.host_is_named else group.host
    options = replace(options, host=host, is_in_a_tree=group.is_in_a_tree, rival_runtimes=group.rival_runtimes)
    scenario = scenario_for(group.subject, group.inputs, options, binaries)
    scenario = replace(scenario, has_plug_in=group.has_plug_in)
    facts = _facts_of(scenario, binaries)
    findings = list(findings_of(facts))
    warnings = []
    for alternative in alternatives.that_matter(facts):
        other = _facts_of(replace(scenario, route=alternative.route), binaries)
        warnings += alternatives.warnings(alternative, facts, findings, findings_of(other))
    return facts, findings + warnings


def _judge_projects(subjects: Mapping[str, bool], options: Options, binaries: Binaries, collector: Collector) -> None:
    from crtcheck._inputs.projects import Projects

    projects = Projects(options.configuration, binaries.files)
    for subject, is_in_a_tree in subjects.items():
        for project in projects.configurations(binaries.files.absolute(subject), may_be_empty=is_in_a_tree):
            if isinstance(project, Unreadable):
                collector.add_bad_input(subject, str(project))
            else:
                _judge_configuration(subject, project, binaries, collector)
        if not is_in_a_tree:
            collector.add_unchecked(subject, options_for_programs(options))
    projects.require_the_wanted_one()


def _judge_configuration(subject: str, project: Project, binaries: Binaries, collector: Collector) -> None:
    from crtcheck._facts import configuration
    from crtcheck._facts.setup import setup_of

    setup = setup_of(project, binaries)
    findings = []
    if setup.uses:
        findings = list(findings_of_configuration(subject, configuration.gather(setup, binaries)))
    collector.add_configuration(subject, setup, findings)
    collector.add_unchecked(subject, configuration.unchecked(setup))


def _facts_of(scenario: Scenario, binaries: Binaries) -> Facts:
    while True:
        with contextlib.suppress(Rewritten):  # the next walk takes that file for a broken one
            return gather(scenario, load(scenario, binaries), binaries)
