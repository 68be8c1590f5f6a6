"""The walk that fits a scenario's way of binding names."""

from crtcheck._formats.binaries import Binaries
from crtcheck._loader.walk import walk
from crtcheck._model.graph import Graph
from crtcheck._model.scenario import Binding, Scenario


def load(scenario: Scenario, binaries: Binaries) -> Graph:
    if scenario.binding is Binding.BY_SCOPE:
        from crtcheck._loader import scope

        return scope.load(scenario, binaries)
    if scenario.binding is Binding.BY_LINKER:
        from crtcheck._loader import linker

        return linker.load(scenario, binaries)
    return walk(scenario, binaries)
