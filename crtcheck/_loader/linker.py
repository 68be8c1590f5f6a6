"""Objects that are yet to be linked. They get the imports that the linker would write, and are then walked."""

import dataclasses

from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import names
from crtcheck._loader.search import search
from crtcheck._loader.unnamed import Spares, not_in
from crtcheck._loader.walk import walk
from crtcheck._model.binary import Binary, Import, Kind, ObjectSymbols
from crtcheck._model.graph import Graph, Module, Unbound, Unchecked
from crtcheck._model.scenario import Scenario


def load(scenario: Scenario, binaries: Binaries) -> Graph:
    dlls, unchecked = _dlls_of_import_libraries(walk(scenario, binaries), scenario, binaries)
    named = walk(scenario, binaries, dlls)
    providers = _named_libraries(named)
    if not (providers or scenario.libtorch):
        unchecked.append(Unchecked(what="the fit with LibTorch", reason="pass --libtorch DIR", is_routine=True))
        return dataclasses.replace(named, unchecked=(*named.unchecked, *unchecked))

    tables = {binary: binaries.object_symbols(binary.path) for binary in _own_objects(scenario)}
    wanted = _wanted(tables)
    spares = Spares(named, scenario, binaries)
    imports = {binary: _imports(symbols, providers, spares) for binary, symbols in wanted.items()}
    graph = walk(scenario, binaries, dlls | imports)

    unbound = []
    for module in graph.inputs:
        table = tables.get(module.binary)
        if table and table.hidden_by:
            reason = f"it was compiled with {table.hidden_by}"
            unchecked.append(Unchecked(what=f"the undefined symbols of {module.name}", reason=reason))
        elif table and graph.libtorch_modules:
            missing = tuple(filter(names.is_symbol, not_in(_images(graph), wanted[module.binary])))
            if missing:
                unbound.append(Unbound(importer=module, symbols=missing))
    return dataclasses.replace(graph, unbound=tuple(unbound), unchecked=(*graph.unchecked, *unchecked))


def _dlls_of_import_libraries(
    graph: Graph, scenario: Scenario, binaries: Binaries
) -> tuple[dict[Binary, list[Import]], list[Unchecked]]:
    """An import library says nothing of its runtime, so its DLL is judged in its place: if it can be found."""
    dlls: dict[Binary, list[Import]] = {}
    unchecked = []
    named = {module.name.lower() for module in graph.inputs}
    for module in graph.inputs:
        if module.binary.is_image:
            continue
        for entry in module.binary.imports:
            outcome = search(entry.library, module, scenario, binaries)
            if outcome.module or entry.library.lower() in named:
                dlls.setdefault(module.binary, []).append(entry)
            elif not outcome.route.supplied:
                what = f"{entry.library}, which {module.name} stands for"
                unchecked.append(Unchecked(what=what, reason="it was not found"))
    return dlls, unchecked


def _images(graph: Graph) -> list[Module]:
    return [module for module in graph.modules if module.binary.is_image]


def _named_libraries(graph: Graph) -> list[Module]:
    """The shared libraries among the inputs, and those that import libraries stand for."""
    libraries = [module for module in graph.inputs if module.binary.is_image]
    for edge in graph.edges:
        if edge.provider and not edge.importer.binary.is_image:
            libraries.append(edge.provider)
    return list(dict.fromkeys(libraries))


def _own_objects(scenario: Scenario) -> list[Binary]:
    """Without LibTorch's own archives: they need nothing that it lacks, and dnnl.lib has 650 MB."""
    libtorch = scenario.libtorch.path if scenario.libtorch else None
    own = []
    for binary in scenario.inputs:
        is_libtorchs = binary.kind is Kind.ARCHIVE and binary.path.parent == libtorch
        if not (binary.is_image or binary.imports or is_libtorchs):
            own.append(binary)
    return own


def _wanted(tables: dict[Binary, ObjectSymbols]) -> dict[Binary, list[str]]:
    """For each object, the names that no object defines."""
    defined = set[str]().union(*(table.defined for table in tables.values()))
    wanted = {}
    for binary, table in tables.items():
        wanted[binary] = [symbol for symbol in (*table.undefined, *table.mentioned) if symbol not in defined]
    return wanted


def _imports(symbols: list[str], providers: list[Module], spares: Spares) -> list[Import]:
    imports = []
    for provider in providers:
        if used := tuple(symbol for symbol in symbols if symbol in provider.binary.exports):
            imports.append(Import(library=provider.name, symbols=used))
            symbols = not_in([provider], symbols)
    return imports + spares.imports_for(symbols)
