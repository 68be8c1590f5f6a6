"""From a finished graph to all that the rules may know."""

from collections.abc import Mapping
from dataclasses import replace

from crtcheck._facts import abis, libtorches, rust, twins, unchecked
from crtcheck._facts.needs import needs_of
from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import faults, names
from crtcheck._libtorch.cure import cure_for
from crtcheck._model.abi import Abi
from crtcheck._model.facts import Facts, Needs
from crtcheck._model.graph import Graph, Module
from crtcheck._model.libtorch import Cure, LibTorch
from crtcheck._model.project import Setup
from crtcheck._model.scenario import Scenario
from crtcheck._model.unresolved import Unresolved


def gather(scenario: Scenario, graph: Graph, binaries: Binaries) -> Facts:
    by_module = abis.of_modules(graph, binaries)
    crossings = abis.crossings(graph, by_module)
    libtorch = libtorches.loaded(scenario, graph, binaries)
    at_hand = libtorch or libtorches.rejected(graph, binaries)
    mixture = libtorches.mixture(graph, by_module)
    unresolved = _unresolved(graph, is_mixed=mixture is not None)
    needs = needs_of(scenario, graph, by_module, at_hand, unresolved, binaries)
    sees_all = scenario.is_python and faults.is_imported_for_all_to_see(libtorch)
    untested = () if libtorch else unresolved.untested
    return Facts(
        scenario=scenario,
        graph=graph,
        abis=by_module,
        crossings=crossings,
        libtorch=libtorch,
        linked_libtorch=libtorches.linked(libtorch, graph, binaries),
        needs=needs,
        cure=_cure(needs, at_hand, graph) if needs else None,
        unfinished_folder=libtorches.unfinished_folder(graph, binaries),
        twins=twins.twins(crossings, binaries),
        rust_modules=rust.meeting_a_debug_library(crossings, binaries),
        setup=_setup_if_of_use(scenario, graph, by_module, binaries),
        unlinked=() if sees_all else graph.unlinked,
        mixture=mixture,
        idle_backends=libtorches.idle_backends(graph, binaries),
        unresolved=unresolved,
        unchecked=(
            *libtorches.passed_over(scenario, libtorch, graph, binaries),
            *unchecked.of_graph(scenario, graph, by_module, untested, binaries.files),
        ),
    )


def _cure(needs: Needs, at_hand: LibTorch | None, graph: Graph) -> Cure:
    if any(map(graph.is_hosts, graph.libtorch_modules)):  # the host needs this flavor and release
        needs = replace(needs, flavor=None, built_against={})
    return cure_for(needs, at_hand)


def _setup_if_of_use(
    scenario: Scenario, graph: Graph, by_module: Mapping[Module, Abi], binaries: Binaries
) -> Setup | None:
    """The project matters only for a fix, and so only where the modules differ or LibTorch is out of reach."""
    kinds = set()
    for module in (graph.root, *graph.libtorch_modules):
        abi = by_module.get(module)
        if abi and abi.runtime and abi.level:
            kinds.add((abi.runtime.name, abi.level.grows_containers))
    lacks_libtorch = any(edge.failed and names.is_library(edge.name) for edge in graph.edges)
    is_amiss = len(kinds) > 1 or lacks_libtorch or any(module.folder.flaw for module in graph.modules)
    project = scenario.project() if scenario.project and is_amiss else None
    if not project:
        return None
    from crtcheck._facts.setup import setup_of

    return setup_of(project, binaries)


def _unresolved(graph: Graph, *, is_mixed: bool) -> Unresolved:
    if not (graph.unbound or any(edge.missing for edge in graph.edges)):
        return Unresolved()
    from crtcheck._facts import unresolved

    return unresolved.by_cause(graph, is_mixed=is_mixed)
