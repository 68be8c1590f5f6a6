"""The edges across which C++ objects pass, and the comparison of their two sides."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crtcheck import _symbols
from crtcheck._abi import level
from crtcheck._model.facts import Runtime
from crtcheck._model.graph import Graph, Module, Role
from crtcheck._rules.problem import grouped
from crtcheck._rules.wording import listed


class Crossing(NamedTuple):
    importer: Module
    provider: Module
    ours: Runtime
    theirs: Runtime
    symbols: tuple[str, ...]

    @property
    def into_libtorch(self) -> bool:
        return self.provider.role is Role.LIBTORCH

    def would_fit(self, other: Module) -> bool:
        """Whether another copy of the provider has the importer's runtime, and all that it imports."""
        is_alike = other.runtime is not None and other.runtime.abi == self.ours.abi
        return is_alike and all(symbol in other.binary.exports for symbol in self.symbols)


def crossings(graph: Graph) -> Iterator[Crossing]:
    """Between Visual C++ modules. Those inside LibTorch are the business of mixed-libtorch."""
    for edge in graph.edges:
        importer, provider = edge.importer, edge.provider
        ours, theirs = importer.runtime, provider and provider.runtime
        if provider and ours and theirs and ours.generation and theirs.generation:
            symbols = tuple(filter(_symbols.is_cpp, edge.symbols))
            if symbols and not (importer.role is provider.role is Role.LIBTORCH):
                yield Crossing(importer, provider, ours, theirs, symbols)


def by_provider(found: Iterable[Crossing]) -> Iterable[list[Crossing]]:
    """One group for LibTorch, and one for the DLLs of each other folder: Qt's five are one mistake."""
    return grouped(found, lambda c: c.into_libtorch or (c.provider.path.parent, c.theirs.name)).values()


def sides(group: Iterable[Crossing]) -> list[Module]:
    importers, providers = zip(*((crossing.importer, crossing.provider) for crossing in group), strict=True)
    return list(dict.fromkeys((*importers, *providers)))


def provider_name(graph: Graph, group: list[Crossing]) -> str:
    if group[0].into_libtorch and graph.libtorch:
        return f"the {graph.libtorch.label}"
    return listed((crossing.provider.name for crossing in group), most=3)


def comparison(modules: Iterable[Module]) -> list[tuple[str, ...]]:
    """Modules that are alike share a row, and the first gives its evidence."""

    def likeness(module: Module) -> object:
        runtime, seen = module.runtime, module.level
        return runtime and (runtime.name, runtime.generation), seen and seen.grows_containers

    alike = grouped(modules, likeness).values()
    rows = [(_heading([module.name for module in group]), *_cells(group[0])) for group in alike]
    return [("", "runtime", "iterator level", "std::string"), *rows]


def consequence(group: list[Crossing]) -> list[str]:
    lead, examples = group[0], growing_examples(group)
    if not (examples or lead.into_libtorch):
        return ["No standard container shows in the names that cross, but one inside a class would break all the same."]
    where = ", typically in register_module," if lead.into_libtorch else ""
    outcome = f"Expect an access violation (0xC0000005){where} or abort()."
    if lead.ours.generation == lead.theirs.generation and not differ_in_layout(lead.importer, lead.provider):
        return ["The layouts agree, but each side frees memory that the other's runtime allocated.", outcome]
    cross = ", yet pass them here:" if examples else "."
    return [f"The sides lay out std::string and containers differently{cross}", *examples, outcome]


def differ_in_layout(one: Module, other: Module) -> bool:
    return bool(one.level and other.level and one.level.grows_containers != other.level.grows_containers)


def _heading(names: list[str]) -> str:
    both = ", ".join(names)
    return both if len(names) == 1 or len(both) <= 22 else f"{names[0]} +{len(names) - 1} more"


def _cells(module: Module) -> tuple[str, str, str]:
    runtime, seen = module.runtime, module.level
    if not (runtime and seen):
        return runtime.name if runtime else "none", "", ""
    size = level.string_size(module.binary.machine, runtime, seen.grows_containers)
    evidence = runtime.evidence if runtime.evidence.lower().endswith(".dll") else f"({runtime.evidence})"
    proof = seen.evidence if seen.observed else "assumed"
    return f"{runtime.name:4} {evidence}", f"{seen.name} ({proof})", f"{size} bytes" if size else ""


def growing_examples(group: Iterable[Crossing]) -> list[str]:
    """A few of the names that carry a type whose layout differs; short ones, as they read best."""
    symbols = sorted((symbol for crossing in group for symbol in crossing.symbols), key=_clarity)
    return [
        "  " + _symbols.readable(symbol, with_result=True)
        for symbol in itertools.islice(filter(_symbols.has_growing_type, symbols), 2)
    ]


def _clarity(symbol: str) -> tuple[bool, int]:
    return "@Module@nn@torch@@" not in symbol, len(symbol)  # the calls that users see on their stack
