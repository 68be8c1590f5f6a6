"""ELF images, whose names the loader looks for in every loaded library."""

from dataclasses import replace

from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import names
from crtcheck._loader.unnamed import Spares, not_in
from crtcheck._loader.walk import walk
from crtcheck._model.binary import Kind
from crtcheck._model.graph import Graph, Module, Unbound, Unchecked
from crtcheck._model.scenario import Scenario


def load(scenario: Scenario, binaries: Binaries, hosts_modules: tuple[Module, ...]) -> Graph:
    graph = replace(walk(scenario, binaries), hosts_modules=hosts_modules)
    undefined = _undefined(graph)
    if scenario.root.kind is Kind.LIBRARY:  # it may use a LibTorch library that it does not name
        spares = Spares(graph, scenario, binaries)
        additions = {module.binary: spares.imports_for(symbols) for module, symbols in undefined.items()}
        if any(additions.values()):
            graph = replace(walk(scenario, binaries, additions), hosts_modules=hosts_modules)
            undefined = _undefined(graph)
    if _sees_only_what_it_names(scenario, binaries):
        unlinked = [edge for edge in graph.edges if edge.entry.implied and edge.symbols]
        graph = replace(graph, unlinked=tuple(edge for edge in unlinked if not edge.importer.is_libtorch))
    return _with_unbound(graph, undefined, scenario)


def _sees_only_what_it_names(scenario: Scenario, binaries: Binaries) -> bool:
    """Apart from its host's own libraries. An unknown host may have opened LibTorch for all to see."""
    if scenario.is_python:
        return not binaries.files.environment.variables.get("TORCH_USE_RTLD_GLOBAL")
    return not scenario.has_unknown_host


def _undefined(graph: Graph) -> dict[Module, list[str]]:
    """For each module, the names that no module has."""
    scope = (*graph.hosts_modules, *graph.modules)
    undefined = {}
    for module in graph.modules:
        symbols = module.binary.undefined
        if graph.root.binary.kind is Kind.LIBRARY:  # its host may be Python
            symbols = tuple(symbol for symbol in symbols if not symbol.startswith(("Py", "_Py")))
        others = [other for other in scope if other is not module]
        undefined[module] = not_in(others, (*symbols, *module.binary.copied))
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
    # A version names its library, so what that one lacks is missing even if others were not read.
    unread_versions = {version for edge in graph.edges if not edge.provider for version in edge.entry.versions}

    def is_proven(symbol: str) -> bool:
        version = symbol.partition("@")[2]
        if version and version not in unread_versions and not scenario.has_unknown_host:
            return True
        return has_seen_libtorch if names.is_symbol(symbol) else has_seen_all

    unbound = []
    unproven_count = 0
    for module, symbols in undefined.items():
        proven = tuple(filter(is_proven, symbols))
        unproven_count += len(symbols) - len(proven)
        if proven:
            unbound.append(Unbound(importer=module, symbols=proven))
    unchecked = graph.unchecked
    if unproven_count and not is_partial:
        holder = "a missing library" if absent else "the program that loads it"
        what = f"{unproven_count} undefined symbols"
        unchecked += (Unchecked(what=what, reason=f"{holder} may have them", is_routine=bool(absent)),)
    return replace(graph, unbound=tuple(unbound), unchecked=unchecked)
