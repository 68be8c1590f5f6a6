"""Modules of one flavor that still differ in a compiler setting: the iterator debug level, or /MT against /MD."""

from collections.abc import Iterator

from crtcheck._abi import level
from crtcheck._model.facts import Level
from crtcheck._model.graph import Graph, Module
from crtcheck._model.report import Fix, Severity
from crtcheck._rules import link
from crtcheck._rules.crossings import (
    Crossing,
    by_provider,
    comparison,
    consequence,
    crossings,
    differ_in_layout,
    provider_name,
    sides,
)
from crtcheck._rules.placement import better_copy
from crtcheck._rules.problem import Problem, severity
from crtcheck._rules.wording import loaded_from


def iterator_debug_level(graph: Graph) -> Iterator[Problem]:
    yield from link.level_conflicts(graph)
    found = (c for c in crossings(graph) if c.ours.abi == c.theirs.abi and differ_in_layout(c.importer, c.provider))
    for group in by_provider(found):
        if (ours := group[0].importer.level) and (theirs := group[0].provider.level):
            yield _level_mismatch(graph, group, ours, theirs)


def static_crt(graph: Graph) -> Iterator[Problem]:
    found = (c for c in crossings(graph) if c.ours.abi == c.theirs.abi and c.ours.static != c.theirs.static)
    for group in by_provider(found):
        lead, provider = group[0], provider_name(graph, group)
        static, dynamic = (lead.importer, lead.theirs) if lead.ours.static else (lead.provider, lead.ours)
        yield Problem(
            Severity.WARNING,
            f"{lead.importer.name} is built with {lead.ours.name}, but {provider} with {lead.theirs.name}",
            [module.path for module in sides(group)],
            [
                *loaded_from(graph, *sides(group)),
                "Each side has its own runtime, so they do not share locales, FILEs or errno.",
            ],
            [Fix(f"build {static.name} with {dynamic.name} (C/C++ > Code Generation > Runtime Library)")],
            comparison(sides(group)),
            _other_libraries(group),
        )


def _level_mismatch(graph: Graph, group: list[Crossing], ours: Level, theirs: Level) -> Problem:
    lead, provider = group[0], provider_name(graph, group)
    has_default = level.has_default_layout(ours, lead.ours)
    odd, odd_level = (lead.provider, theirs) if has_default else (lead.importer, ours)
    details = [*loaded_from(graph, *sides(group)), *consequence(group)]
    if odd_level.override:
        details.append(f"The level of {odd.name} comes from {odd_level.override}.")
    is_official = lead.into_libtorch and bool(graph.libtorch and graph.libtorch.release)
    is_proven = ours.observed and (theirs.observed or is_official)
    if not is_proven:
        unproven = lead.provider if ours.observed else lead.importer
        details.append(f"This is a warning because the level of {unproven.name} is not proven.")

    def is_right(copy: Module, _: Module) -> bool:
        return lead.would_fit(copy) and not differ_in_layout(lead.importer, copy)

    return Problem(
        severity(is_proven, lead.provider),
        f"{lead.importer.name} has _ITERATOR_DEBUG_LEVEL {ours.name}, but {provider} has {theirs.name}",
        [module.path for module in sides(group)],
        details,
        [
            *better_copy([lead.provider], is_right),
            Fix(f"remove {level.MACROS} from the flags and sources of {odd.name}, and rebuild it"),
        ],
        comparison(sides(group)),
        _other_libraries(group),
    )


def _other_libraries(group: list[Crossing]) -> list[str]:
    return [crossing.provider.name for crossing in group if not crossing.into_libtorch]
