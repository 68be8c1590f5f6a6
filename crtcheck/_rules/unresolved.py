"""Sorts the symbols that nothing defines by their cause, so that each cause is reported once."""

import itertools
import weakref
from typing import NamedTuple

from crtcheck import _symbols
from crtcheck._abi.runtime import libstdcxx_abi_of
from crtcheck._model.binary import Kind
from crtcheck._model.graph import Graph, Module, Role
from crtcheck._rules.libtorch import is_mixed
from crtcheck._rules.redistributable import too_old_to_lock

_MOST_EXAMINED = 40  # each takes a pass over all exports
_MOST_COMPARED = 400


class Gap(NamedTuple):
    """Symbols that one module needs from some others."""

    importer: Module
    providers: tuple[Module, ...]
    symbols: tuple[str, ...]
    delayed: bool = False
    is_libtorchs: bool = False


class Twin(NamedTuple):
    gap: Gap
    symbol: str
    export: str
    provider: Module


class Instance(NamedTuple):
    gap: Gap
    symbol: str
    template: str
    argument: str
    exported_arguments: tuple[str, ...]


class Causes(NamedTuple):
    twins: list[Twin]
    instances: list[Instance]
    others: list[Gap]


_sorted: weakref.WeakKeyDictionary[Graph, Causes] = weakref.WeakKeyDictionary()


def causes(graph: Graph) -> Causes:
    """Three rules ask, and the answer takes passes over all exports."""
    if graph not in _sorted:
        _sorted[graph] = _sort(graph)
    return _sorted[graph]


def _sort(graph: Graph) -> Causes:
    found = Causes([], [], [])
    gaps, old_runtimes = _gaps(graph), too_old_to_lock(graph)
    for gap in gaps:
        if (gap.is_libtorchs and is_mixed(graph)) or (gap.providers[:1] and gap.providers[0] in old_runtimes):
            continue
        instances = _instances(graph, gap) if gap.is_libtorchs else []
        gap = gap._replace(symbols=tuple(s for s in gap.symbols if all(s != instance.symbol for instance in instances)))
        found.instances.extend(instances)
        if twin := None if graph.on_windows else _twin(gap):
            found.twins.append(twin)
        elif gap.symbols:
            found.others.append(gap)
    return found


def namesakes(gap: Gap, symbol: str) -> list[tuple[str, Module]]:
    pairs = (
        (export, module) for module in gap.providers for export in _symbols.namesakes(symbol, module.binary.exports)
    )
    return list(itertools.islice(pairs, _MOST_COMPARED))


def _gaps(graph: Graph) -> list[Gap]:
    gaps = [
        Gap(edge.importer, (edge.provider,), edge.missing, edge.delayed, edge.provider.role is Role.LIBTORCH)
        for edge in graph.edges
        if edge.provider and edge.missing
    ]
    absent_versions = tuple(f"@{version}" for edge in graph.edges for version in edge.missing_versions)
    for importer, symbols in graph.unbound:
        symbols = tuple(symbol for symbol in symbols if not symbol.endswith(absent_versions))
        torch = dict.fromkeys(filter(_symbols.is_libtorch, symbols) if graph.libtorch_modules else ())
        others = tuple(
            module for module in graph.modules if module is not importer and module.role is not Role.LIBTORCH
        )
        gaps.append(Gap(importer, tuple(graph.libtorch_modules), tuple(torch), is_libtorchs=True))
        gaps.append(Gap(importer, others, tuple(symbol for symbol in symbols if symbol not in torch)))
    return [gap for gap in gaps if gap.symbols]


def _twin(gap: Gap) -> Twin | None:
    """An export that is the same declaration, mangled for the other libstdc++ ABI."""
    likely = sorted(filter(_symbols.is_cpp, gap.symbols), key=lambda s: ("cxx11" not in s and "Ss" not in s, len(s)))
    for symbol in likely[:_MOST_EXAMINED]:
        for export, provider in namesakes(gap, symbol):
            is_other_abi = libstdcxx_abi_of(export) is not libstdcxx_abi_of(symbol)
            if (
                is_other_abi
                and not provider.name.startswith("libstdc++")
                and _symbols.parse(export) == _symbols.parse(symbol)
            ):
                return Twin(gap, symbol, export, provider)
    return None


def _instances(graph: Graph, gap: Gap) -> list[Instance]:
    found = []
    templates = ((symbol, parts) for symbol in gap.symbols if (parts := _symbols.parse(symbol).template))
    for symbol, (template, argument) in itertools.islice(templates, _MOST_EXAMINED):
        exported = filter(None, (_symbols.parse(export).template for export, _ in namesakes(gap, symbol)))
        arguments = tuple(dict.fromkeys(other for name, other in exported if name == template))
        if arguments and argument not in arguments:
            found.append(Instance(gap, symbol, template, argument, arguments))
    # What was linked once had its instance then; and beside other missing names, one more points to another version.
    was_linked = gap.importer.binary.kind is Kind.PROGRAM or (graph.on_windows and gap.importer.binary.is_image)
    if was_linked or len(found) < len(gap.symbols):
        never = ("long", "unsigned long") if graph.on_windows else ("long long", "unsigned long long")
        return [instance for instance in found if instance.argument.endswith("*") or instance.argument in never]
    return found
