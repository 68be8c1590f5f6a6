"""Symbols that a module needs and nothing defines."""

import functools
import itertools
from collections.abc import Iterator

from crtcheck import _symbols
from crtcheck._abi.runtime import libstdcxx_abi_of
from crtcheck._libtorch import advice, downloads
from crtcheck._model.facts import Flavor
from crtcheck._model.graph import Graph, Module, Role
from crtcheck._model.report import Fix
from crtcheck._rules import redistributable, unresolved, wording
from crtcheck._rules.placement import better_copy, installing
from crtcheck._rules.problem import Problem, grouped, severity
from crtcheck._rules.unresolved import Gap, Instance, Twin
from crtcheck._rules.wording import chain, counted, listed, loaded_from

_SHOWN = 3


def missing_symbol(graph: Graph) -> Iterator[Problem]:
    yield from _missing_versions(graph)
    gaps = unresolved.causes(graph).others
    for group in grouped(gaps, lambda gap: (gap.delayed, gap.is_libtorchs or gap.providers)).values():
        lead = group[0]
        symbols = list(dict.fromkeys(symbol for gap in group for symbol in gap.symbols))
        is_named = lead.is_libtorchs or graph.on_windows  # ELF does not say which library should have it
        providers = list(dict.fromkeys(module for gap in group for module in gap.providers)) if is_named else []
        importers = list(dict.fromkeys(gap.importer for gap in group))
        steps = [module.name for module in providers] if graph.on_windows else []
        if lead.is_libtorchs and graph.libtorch:
            lack = f"the {graph.libtorch.label} does not export"
            cause = ", likely built against another version"
        else:
            lack = f"{providers[0].name} does not export" if providers else "no loaded library defines"
            cause = ""
        yield Problem(
            severity(not lead.delayed, *providers, *importers),
            f"{lack} {counted(len(symbols), 'symbol')} needed by {listed(m.name for m in importers)}{cause}",
            [module.path for module in (*importers, *providers)],
            [
                *(f"missing: {_symbols.readable(symbol)}" for symbol in _sample(group)),
                *_nearest(group),
                *loaded_from(graph, *providers),
                *([chain(lead.importer, *steps)] if steps or lead.importer.parent else []),
                _failure(graph, lead),
            ],
            [*better_copy(providers, functools.partial(_fills, group)), *_rebuild(lead, providers)],
        )


def unexported_template(graph: Graph) -> Iterator[Problem]:
    for group in grouped(unresolved.causes(graph).instances, lambda instance: instance.gap.importer).values():
        lead, used = group[0], listed(f"{instance.template}<{instance.argument}>" for instance in group)
        function = lead.template.rpartition("::")[2]
        kinds = "element types" if "data_ptr" in function or function == "item" else "these types"
        yield Problem(
            severity(True, *lead.gap.providers),
            f"{lead.gap.importer.name} uses {used}, which LibTorch does not have",
            [lead.gap.importer.path],
            [
                f"symbol: {lead.symbol}",
                f"LibTorch has {function} for {kinds} only: {listed(sorted(lead.exported_arguments, key=len), 8)}.",
                _failure(graph, lead.gap),
                "The fault is in the source: rebuilding or reinstalling will not help.",
            ],
            [Fix("; ".join(dict.fromkeys(map(_rewrite, group))))],
        )


def cxx11_abi(graph: Graph) -> Iterator[Problem]:
    twins = unresolved.causes(graph).twins
    for group in grouped(
        twins, lambda twin: (twin.gap.is_libtorchs or twin.provider, libstdcxx_abi_of(twin.symbol))
    ).values():
        lead = group[0]
        ours, theirs = libstdcxx_abi_of(lead.symbol), libstdcxx_abi_of(lead.export)
        importers = listed(twin.gap.importer.name for twin in group)
        other = f"the {graph.libtorch.label}" if lead.gap.is_libtorchs and graph.libtorch else lead.provider.name
        yield Problem(
            severity(True, lead.provider),
            f"{importers} and {other} are built with different _GLIBCXX_USE_CXX11_ABI",
            [*(twin.gap.importer.path for twin in group), lead.provider.path],
            [
                *loaded_from(graph, lead.provider),
                f"Both have {_symbols.readable(lead.symbol)}, but spell it differently:",
                f"  needed:   {_symbols.unversioned(lead.symbol)}",
                f"  exported: {lead.export}",
                _failure(graph, lead.gap),
            ],
            _abi_fixes(graph, lead, ours, theirs),
            [
                ("", "libstdc++ ABI", "flag"),
                (listed((twin.gap.importer.name for twin in group), most=2), ours, _flag(ours)),
                (lead.provider.name, theirs, _flag(theirs)),
            ],
        )


def _missing_versions(graph: Graph) -> Iterator[Problem]:
    for library, edges in grouped(
        (edge for edge in graph.edges if edge.missing_versions), lambda e: e.provider
    ).items():
        if library:
            versions = [version for edge in edges for version in edge.missing_versions]
            importers = listed(edge.importer.name for edge in edges)
            is_glibc = versions[0].startswith("GLIBC_")
            yield Problem(
                severity(True, *(edge.importer for edge in edges)),
                f"{library.name} is too old for {importers}: it lacks {listed(versions)}",
                [library.path, *(edge.importer.path for edge in edges)],
                [
                    *loaded_from(graph, library),
                    chain(edges[0].importer, library.name),
                    f'The loader says "version `{versions[0]}\' not found".',
                ],
                [
                    Fix(
                        "run it on a newer system"
                        if is_glibc
                        else f"let it load a newer {library.name} than {library.path}"
                    ),
                    Fix(f"build {importers} on this system"),
                ],
            )


def _failure(graph: Graph, gap: Gap) -> str:
    if not gap.importer.binary.is_image:
        return "The linker stops with LNK2019." if graph.on_windows else 'The linker says "undefined reference".'
    is_ordinal = gap.symbols[:1] and gap.symbols[0].startswith("#")
    return (wording.NO_ORDINAL if is_ordinal else wording.NO_SYMBOL).describe(graph, delayed=gap.delayed)


def _sample(gaps: list[Gap]) -> dict[str, Gap]:
    """A few of the symbols, from each library in turn."""
    rounds = ((gap.symbols[index], gap) for index in range(_SHOWN) for gap in gaps if index < len(gap.symbols))
    return dict(itertools.islice(rounds, _SHOWN))


def _nearest(gaps: list[Gap]) -> list[str]:
    """An overload of one of the names shown, or for a C name a similar one."""
    import difflib

    for versioned, gap in _sample(gaps).items():
        if _symbols.is_cpp(symbol := _symbols.unversioned(versioned)):
            wanted, cutoff = _symbols.parse(symbol).qualified, 0.0
            exports = [e for e, _ in unresolved.namesakes(gap, symbol) if _symbols.parse(e).qualified == wanted]
        else:
            exports, cutoff = [e for m in gap.providers for e in m.binary.exports if e[:3] == symbol[:3]][:2000], 0.7
        texts, text = list(map(_symbols.readable, exports)), _symbols.readable(symbol)
        for match in difflib.get_close_matches(text, texts, n=1, cutoff=cutoff):
            return [f"nearest export: {match}{', with another const, access or result' * (match == text)}"]
    return []


def _fills(gaps: list[Gap], copy: Module, winner: Module) -> bool:
    """Whether a copy has all that the winner lacks."""
    return all(symbol in copy.binary.exports for gap in gaps if winner in gap.providers for symbol in gap.symbols)


def _rebuild(gap: Gap, providers: list[Module]) -> list[Fix]:
    importer = gap.importer.name
    if not providers:
        return [
            Fix(f"link {importer} with the library or source file that defines them, in the version it was built for")
        ]
    if providers[0].role is Role.RUNTIME:
        return [redistributable.update(providers[0])]
    if gap.importer.role is Role.LIBTORCH:
        return [Fix(f"use the {providers[0].name} from LibTorch's own lib folder, in place of {providers[0].path}")]
    library = "LibTorch" if gap.is_libtorchs else providers[0].name
    return [
        Fix(f"{importer} was built against another {library} version: rebuild it against this one"),
        Fix(f"use the {library} version that it was built against"),
    ]


def _rewrite(instance: Instance) -> str:
    function, argument = instance.template.rpartition("::")[2], instance.argument
    if argument.endswith("*"):
        element = argument.rstrip("* ")
        return f"call {function}<{element}>(), which gives one flat array; for rows, use accessor<{element}, 2>()"
    if argument.endswith("long"):
        return f"write {function}<{'u' * argument.startswith('unsigned')}int64_t>: {argument} is another type here"
    return f"call {function} with the tensor's own element type in place of {argument}, and convert the result"


def _flag(abi: Flavor) -> str:
    return f"-D_GLIBCXX_USE_CXX11_ABI={int(abi is Flavor.CXX11)}"


def _abi_fixes(graph: Graph, twin: Twin, ours: Flavor, theirs: Flavor) -> list[Fix]:
    libtorch = graph.libtorch if twin.gap.is_libtorchs else None
    candidates = graph.libtorch_modules if libtorch else [twin.provider]
    fixes = better_copy(candidates, lambda copy, _: copy.flavor is ours or twin.symbol in copy.binary.exports)
    risk = "" if theirs is Flavor.CXX11 else "; every other C++ library that it uses then needs that flag too"
    flip = Fix(f"compile {twin.gap.importer.name} with {_flag(theirs)}{risk}")
    if not libtorch:
        return [*fixes, flip, Fix(f"build {twin.provider.name} with {_flag(ours)}")]
    wanted = libtorch._replace(flavor=ours)
    download = advice.download(wanted, installing(twin.provider))
    if graph.is_extension:  # it must fit the torch that Python imports
        return [*fixes, flip]
    if ours is Flavor.CXX11:
        return [*fixes, *download, flip]
    return [*fixes, flip, *(download if downloads.urls(wanted) else ())]
