"""From a finished graph to all that the rules may know."""

from collections.abc import Mapping

from crtcheck._facts import abis, libtorches, twins, unchecked
from crtcheck._facts.needs import needs_of
from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch.cure import cure_for
from crtcheck._model.abi import Abi
from crtcheck._model.facts import Facts, Needs
from crtcheck._model.graph import Graph, Module
from crtcheck._model.project import Project, Setup
from crtcheck._model.scenario import Scenario
from crtcheck._model.unresolved import Unresolved


def gather(scenario: Scenario, graph: Graph, binaries: Binaries) -> Facts:
    if not scenario.is_built and scenario.project and (project := scenario.project()):
        return _of_configuration(scenario, graph, project, binaries)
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
        setup=_setup_if_of_use(scenario, graph, by_module, binaries),
        mixture=mixture,
        idle_backends=libtorches.idle_backends(graph, binaries),
        unresolved=unresolved,
        unchecked=unchecked.of_graph(
            scenario, graph, by_module, () if libtorch else unresolved.untested, binaries.files
        ),
    )


def _of_configuration(scenario: Scenario, graph: Graph, project: Project, binaries: Binaries) -> Facts:
    from crtcheck._facts import setup as setups

    setup = setups.setup_of(project, binaries, with_other_libraries=True)
    abi = project.configuration.abi
    libtorch = setup.uses[0].libtorch if setup.uses else None
    has_cuda = any("_cuda" in entry.text.lower() for entry in project.configuration.libraries)
    needs = Needs(users=graph.inputs, flavor=abi.flavor, cuda=has_cuda, built_against={})
    return Facts(
        scenario=scenario,
        graph=graph,
        abis={graph.root: abi},
        libtorch=libtorch,
        needs=needs,
        cure=cure_for(needs, libtorch, scenario),
        setup=setup,
        unchecked=tuple(setups.unchecked(setup)),
    )


def _setup_if_of_use(
    scenario: Scenario, graph: Graph, by_module: Mapping[Module, Abi], binaries: Binaries
) -> Setup | None:
    """The project matters only for pointing at a setting, and so only where the modules differ."""
    kinds = set()
    for module in (graph.root, *graph.libtorch_modules):
        abi = by_module.get(module)
        if abi and abi.runtime and abi.level:
            kinds.add((abi.runtime.name, abi.level.grows_containers))
    is_amiss = len(kinds) > 1 or any(module.folder.flaw for module in graph.modules)
    project = scenario.project() if scenario.project and is_amiss else None
    if not project:
        return None
    from crtcheck._facts import setup as setups

    return setups.setup_of(project, binaries, with_other_libraries=False)


def _unresolved(graph: Graph, *, is_mixed: bool) -> Unresolved:
    if not (graph.unbound or any(edge.missing for edge in graph.edges)):
        return Unresolved()
    from crtcheck._facts import unresolved

    return unresolved.by_cause(graph, is_mixed=is_mixed)
