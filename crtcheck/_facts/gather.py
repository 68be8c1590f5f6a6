"""From a finished graph to all that the rules may know."""

from crtcheck._facts import abis, libtorches, twins, unchecked
from crtcheck._facts.needs import needs_of
from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch.cure import cure_for
from crtcheck._model.facts import Facts
from crtcheck._model.graph import Graph
from crtcheck._model.scenario import Scenario
from crtcheck._model.unresolved import Unresolved


def gather(scenario: Scenario, graph: Graph, binaries: Binaries) -> Facts:
    by_module = abis.of_modules(graph, binaries)
    crossings = abis.crossings(graph, by_module)
    libtorch = libtorches.loaded(scenario, graph, binaries)
    at_hand = libtorch or libtorches.rejected(graph, binaries)
    mixture = libtorches.mixture(graph, by_module)
    unresolved = _unresolved(graph, is_mixed=mixture is not None)
    needs = needs_of(graph, by_module, at_hand, unresolved, binaries)
    return Facts(
        scenario=scenario,
        graph=graph,
        abis=by_module,
        crossings=crossings,
        libtorch=libtorch,
        linked_libtorch=libtorches.linked(libtorch, graph, binaries),
        needs=needs,
        cure=cure_for(needs, at_hand, scenario) if needs else None,
        unfinished_folder=libtorches.unfinished_folder(graph, binaries),
        twins=twins.twins(crossings, binaries),
        rust_modules=twins.rust_modules(crossings, binaries),
        mixture=mixture,
        idle_backends=libtorches.idle_backends(graph, binaries),
        unresolved=unresolved,
        unchecked=unchecked.of_graph(scenario, graph, by_module, unresolved, binaries.files),
    )


def _unresolved(graph: Graph, *, is_mixed: bool) -> Unresolved:
    if not (graph.unbound or any(edge.missing for edge in graph.edges)):
        return Unresolved()
    from crtcheck._facts import unresolved

    return unresolved.by_cause(graph, is_mixed=is_mixed)
