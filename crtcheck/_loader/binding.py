"""Symbols that name no library: those of ELF images, and those of objects that are yet to be linked."""

import re
from collections.abc import Iterable

from crtcheck import _formats, _symbols
from crtcheck._libtorch import names
from crtcheck._loader import python
from crtcheck._loader.search import Search
from crtcheck._loader.walk import Walk
from crtcheck._model.binary import Kind
from crtcheck._model.graph import Edge, Module, Role, Skipped, Unbound

_PYTHON_NEEDS = ("libc.so.6", "libm.so.6")


def bind_elf(walk: Walk, search: Search) -> list[Unbound]:
    """The loader looks for each name in every loaded object."""
    root = walk.modules[0]
    if search.is_extension:
        for library in _PYTHON_NEEDS:
            walk.load(root, library)
    undefined = {}
    for module in list(walk.modules):
        symbols = _not_in(walk.modules, module.binary.undefined)
        if root.binary.kind is Kind.LIBRARY:  # its host has Python, and the LibTorch that --as-needed dropped
            symbols = [symbol for symbol in symbols if not symbol.startswith(("Py", "_Py"))]
            symbols = _supply_from_libtorch(walk, module, symbols)
        undefined[module] = symbols
    absent = [edge.name for edge in walk.edges if edge.failed]
    is_hosted = root.binary.kind is Kind.LIBRARY and not python.is_module(root.binary)
    is_partial = any(edge.supplied and not edge.name.startswith("libpython") for edge in walk.edges)

    def is_provable(symbol: str) -> bool:
        """Whether no unseen library or host program can have it."""
        if _symbols.is_libtorch(symbol):
            if absent:  # CUDA's libraries, which often are, have none of LibTorch's names
                return _has_libtorch(walk) and not any(re.search("torch|c10|caffe2", name) for name in absent)
            return _has_libtorch(walk) or (root.binary.kind is Kind.PROGRAM and not is_partial)
        return not (absent or is_partial or is_hosted)

    unbound = [Unbound(module, tuple(filter(is_provable, symbols))) for module, symbols in undefined.items()]
    unseen = sum(map(len, undefined.values())) - sum(len(entry.symbols) for entry in unbound)
    if unseen and not is_partial:
        holder = "a missing library" if absent else "the program that loads it"
        search.skipped.append(Skipped(f"{unseen} undefined symbols", f"{holder} may have them", bool(absent)))
    return [entry for entry in unbound if entry.symbols]


def bind_link(walk: Walk, search: Search, objects: list[Module]) -> list[Unbound]:
    """Makes an edge from each object to each shared library whose names it uses."""
    providers = [module for module in walk.modules if module.binary.is_image and module.parent is None]
    for module in objects:
        for entry in module.binary.imports:  # an import library: judge its DLL
            if provider := walk.load(module, entry.library):
                providers.append(provider)
            elif not search.route(entry.library, module).supplied:
                search.skipped.append(Skipped(f"{entry.library}, which {module.name} stands for", "it was not found"))
    if not (providers or search.libtorch):
        search.skipped.append(Skipped("the fit with LibTorch", "pass --libtorch DIR", is_routine=True))
        return []
    # LibTorch's own archives need nothing that it lacks, and dnnl.lib has 650 MB.
    own = [
        m
        for m in objects
        if not (search.libtorch and search.libtorch.path == m.path.parent and m.binary.kind is Kind.ARCHIVE)
    ]
    symbols = {module: _formats.read_link_symbols(module.path) for module in own if not module.binary.imports}
    defined = frozenset[str]().union(*(table.defined for table in symbols.values()))
    unbound = []
    for module, table in symbols.items():
        wanted = [symbol for symbol in (*table.undefined, *table.mentioned) if symbol not in defined]
        for provider in dict.fromkeys(providers):
            wanted = _draw_from(walk, provider, module, wanted)
        wanted = _supply_from_libtorch(walk, module, wanted)
        if table.hidden_by:
            reason = f"it was compiled with {table.hidden_by}"
            search.skipped.append(Skipped(f"the undefined symbols of {module.name}", reason))
        elif _has_libtorch(walk):
            missing = tuple(filter(_symbols.is_libtorch, _not_in(walk.modules, wanted)))
            unbound += [Unbound(module, missing)] if missing else []
    return unbound


def _not_in(modules: Iterable[Module], symbols: Iterable[str]) -> list[str]:
    missing = list(symbols)
    for module in modules:
        if not missing:
            break
        exports = module.binary.exports
        missing = [symbol for symbol in missing if symbol not in exports]
    return missing


def _draw_from(walk: Walk, provider: Module, importer: Module, symbols: list[str]) -> list[str]:
    """Records which of `symbols` the provider has, and returns the others."""
    if used := tuple(symbol for symbol in symbols if symbol in provider.binary.exports):
        walk.edges.append(Edge(importer, provider.name, used, provider=provider))
    return _not_in([provider], symbols)


def _has_libtorch(walk: Walk) -> bool:
    return any(module.role is Role.LIBTORCH for module in walk.modules)


def _supply_from_libtorch(walk: Walk, importer: Module, symbols: list[str]) -> list[str]:
    """Adds LibTorch's libraries one by one, for as long as a name of LibTorch's is left."""
    for name in (names.file_name(library, importer.binary.system) for library in names.ALL):
        if not any(map(_symbols.is_libtorch, symbols)):
            break
        first = next((module for module in walk.modules if module.role is Role.LIBTORCH), None)
        if (not first or name in first.folder.names) and (provider := walk.load(importer, name)):
            symbols = _draw_from(walk, provider, importer, symbols)
    return _not_in(walk.modules, symbols)
