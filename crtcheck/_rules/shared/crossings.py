"""The comparison of the two sides of a C++ import."""

import itertools
from collections.abc import Iterable

from crtcheck import _symbols
from crtcheck._abi import level
from crtcheck._model.facts import Crossing, Facts
from crtcheck._model.graph import Module
from crtcheck._rules.rule import grouped, unique
from crtcheck._rules.shared.wording import named

_LONGEST_HEADING = 22


def by_provider(crossings: Iterable[Crossing]) -> Iterable[list[Crossing]]:
    """One group for LibTorch, and one for the DLLs of each other folder: Qt's five are one mistake."""

    def product(crossing: Crossing) -> object:
        return crossing.provider.is_libtorch or (crossing.provider.path.parent, crossing.theirs.name)

    return grouped(crossings, product).values()


def sides(group: list[Crossing]) -> list[Module]:
    """The importers, then the providers."""
    importers = [crossing.importer for crossing in group]
    providers = [crossing.provider for crossing in group]
    return unique(importers + providers)


def other_libraries(group: list[Crossing]) -> list[str]:
    """The names of the providers that are not LibTorch's."""
    return [crossing.provider.name for crossing in group if not crossing.provider.is_libtorch]


def provider_name(facts: Facts, group: list[Crossing]) -> str:
    if group[0].provider.is_libtorch and facts.libtorch:
        return f"the {facts.libtorch.label}"
    return named((crossing.provider for crossing in group), most=3)


def is_fatal(group: list[Crossing]) -> bool:
    """Whether other layouts are sure to do harm: LibTorch passes containers inside most of its classes."""
    return any(crossing.provider.is_libtorch for crossing in group) or bool(growing_examples(group))


def would_fit(facts: Facts, crossing: Crossing, copy: Module) -> bool:
    """Whether another copy of the provider has the importer's runtime, and all that it imports."""
    runtime = facts.runtime(copy)
    if not runtime or runtime.abi != crossing.ours.abi:
        return False
    return all(symbol in copy.binary.exports for symbol in crossing.symbols)


def differ_in_layout(facts: Facts, one: Module, other: Module) -> bool:
    first, second = facts.level(one), facts.level(other)
    return bool(first and second and first.grows_containers != second.grows_containers)


def comparison(facts: Facts, modules: Iterable[Module]) -> list[tuple[str, ...]]:
    """A table in which modules that are alike share a row, and the first gives its evidence."""

    def likeness(module: Module) -> object:
        runtime, seen = facts.runtime(module), facts.level(module)
        return runtime and (runtime.name, runtime.generation), seen and seen.grows_containers

    rows: list[tuple[str, ...]] = [("", "runtime", "iterator level", "std::string")]
    for group in grouped(modules, likeness).values():
        rows.append((_heading(group), *_cells(facts, group[0])))
    return rows


def consequence(facts: Facts, group: list[Crossing]) -> list[str]:
    """Lines that say what goes wrong at run time."""
    lead = group[0]
    examples = growing_examples(group)
    if not (examples or lead.provider.is_libtorch):
        return ["No imported function takes a standard container, but one inside a class would break all the same."]
    where = ", typically in register_module," if lead.provider.is_libtorch else ""
    outcome = f"Expect an access violation (0xC0000005){where} or abort()."
    if lead.ours.generation == lead.theirs.generation and not differ_in_layout(facts, lead.importer, lead.provider):
        return ["The layouts agree, but each side frees memory that the other's runtime allocated.", outcome]
    if not examples:
        return ["The sides lay out std::string and containers differently.", outcome]
    return ["The sides lay out std::string and containers differently, yet pass them here:", *examples, outcome]


def growing_examples(group: Iterable[Crossing]) -> list[str]:
    """A few of the names that carry a type whose layout differs."""
    symbols = [symbol for crossing in group for symbol in crossing.symbols]
    symbols.sort(key=_obscurity)
    examples = itertools.islice(filter(_symbols.has_growing_type, symbols), 2)
    return ["  " + _symbols.readable(symbol, with_result=True) for symbol in examples]


def _obscurity(symbol: str) -> tuple[bool, int]:
    """The calls that users see on their stack come first, and then short ones."""
    return "@Module@nn@torch@@" not in symbol, len(symbol)


def _heading(modules: list[Module]) -> str:
    heading = ", ".join(module.name for module in modules)
    if len(modules) > 1 and len(heading) > _LONGEST_HEADING:
        return f"{modules[0].name} +{len(modules) - 1} more"
    return heading


def _cells(facts: Facts, module: Module) -> tuple[str, str, str]:
    runtime, seen = facts.runtime(module), facts.level(module)
    if not runtime:
        return "none", "", ""
    if not seen:
        return runtime.name, "", ""
    size = level.string_size(module.binary.machine, runtime, seen.grows_containers)
    evidence = runtime.evidence if runtime.is_imported else f"({runtime.evidence})"
    proof = seen.evidence if seen.observed else "assumed"
    return f"{runtime.name:4} {evidence}", f"{seen.name} ({proof})", f"{size} bytes" if size else ""
