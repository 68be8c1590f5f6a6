"""ELF images, whose names the loader looks for in every loaded library."""

import dataclasses

from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import names
from crtcheck._loader.unnamed import Spares, not_in
from crtcheck._loader.walk import walk
from crtcheck._model.binary import Kind
from crtcheck._model.graph import Graph, Module, Unbound, Unchecked
from crtcheck._model.scenario import Scenario


def load(scenario: Scenario, binaries: Binaries) -> Graph:
    graph = walk(scenario, binaries)
    undefined = _undefined(graph)
    if scenario.root.kind is Kind.LIBRARY:  # its host has the LibTorch that --as-needed dropped
        spares = Spares(graph, scenario, binaries)
        additions = {module.binary: spares.imports_for(symbols) for module, symbols in undefined.items()}
        if any(additions.values()):
            graph = walk(scenario, binaries, additions)
            undefined = _undefined(graph)
    return _with_unbound(graph, undefined, scenario)


def _undefined(graph: Graph) -> dict[Module, list[str]]:
    """For each module, the names that no module has."""
    has_host = graph.root.binary.kind is Kind.LIBRARY
    undefined = {}
    for module in graph.modules:
        symbols = module.binary.undefined
        if has_host:  # which may be Python
            symbols = tuple(symbol for symbol in symbols if not symbol.startswith(("Py", "_Py")))
        undefined[module] = not_in(graph.modules, symbols)
    return undefined


def _with_unbound(graph: Graph, undefined: dict[Module, list[str]], scenario: Scenario) -> Graph:
    """A name counts as missing only if no library that was not read, and no unknown host, can have it."""
    absent = [edge.name for edge in graph.edges if edge.failed]
    is_partial = any(edge.supplied and not edge.name.startswith("libpython") for edge in graph.edges)
    has_seen_all = not (absent or is_partial or scenario.has_unknown_host)
    if absent:
        has_seen_libtorch = bool(graph.libtorch_modules) and not any(map(names.may_hold_symbols, absent))
    else:
        has_seen_libtorch = bool(graph.libtorch_modules) or (scenario.root.kind is Kind.PROGRAM and not is_partial)

    unbound = []
    unproven_count = 0
    for module, symbols in undefined.items():
        proven = [symbol for symbol in symbols if (has_seen_libtorch if names.is_symbol(symbol) else has_seen_all)]
        unproven_count += len(symbols) - len(proven)
        if proven:
            unbound.append(Unbound(importer=module, symbols=tuple(proven)))
    unchecked = graph.unchecked
    if unproven_count and not is_partial:
        holder = "a missing library" if absent else "the program that loads it"
        what = f"{unproven_count} undefined symbols"
        unchecked += (Unchecked(what=what, reason=f"{holder} may have them", is_routine=bool(absent)),)
    return dataclasses.replace(graph, unbound=tuple(unbound), unchecked=unchecked)
