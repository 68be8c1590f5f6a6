"""What a finished graph leaves unknown. Unknown is not fine, so the report lists it."""

import collections
from collections.abc import Iterator, Mapping

from crtcheck._facts.abis import passing_cpp
from crtcheck._model.abi import Abi
from crtcheck._model.binary import Kind
from crtcheck._model.graph import Graph, Module, Role, Unchecked
from crtcheck._model.scenario import Scenario


def of_graph(scenario: Scenario, graph: Graph, abis: Mapping[Module, Abi]) -> tuple[Unchecked, ...]:
    entries = (*_bitcode(graph), *_levels(graph, abis), *scenario.unchecked, *graph.unchecked)
    return tuple({(entry.what, entry.reason): entry for entry in entries}.values())


def _bitcode(graph: Graph) -> Iterator[Unchecked]:
    for module in graph.inputs:
        members = module.binary.bitcode
        if members:
            what = module.name if module.binary.kind is Kind.OBJECT else f"{len(members)} members of {module.name}"
            yield Unchecked(what=what, reason="LLVM bitcode cannot be read")


def _levels(graph: Graph, abis: Mapping[Module, Abi]) -> Iterator[Unchecked]:
    """Not LibTorch's: an official one has the default level."""
    with_levels = {module for module, abi in abis.items() if abi.level}
    edges = [edge for edge in graph.edges if edge.importer in with_levels and edge.provider in with_levels]
    by_reason = collections.defaultdict(list)
    for module in passing_cpp(edges):
        if module.role is Role.ORDINARY and (reason := abis[module].why_no_level):
            by_reason[reason].append(module.name)
    for reason, files in by_reason.items():
        what = " and ".join(files) if len(files) <= 2 else f"{files[0]} and {len(files) - 1} more"
        yield Unchecked(what=f"the iterator level of {what}", reason=reason, is_routine=True)
