"""Symbols that name no library: those of ELF images, and those of objects that are yet to be linked."""

from collections.abc import Iterable

from crtcheck import _formats, _symbols
from crtcheck._libtorch import names
from crtcheck._loader.search import Search
from crtcheck._loader.walk import Walk
from crtcheck._model.binary import Kind, System
from crtcheck._model.graph import Edge, Module, Role, Skipped, Unbound

_PYTHON_NEEDS = ("libc.so.6", "libm.so.6")


def bind_elf(walk: Walk, search: Search) -> list[Unbound]:
    """The loader looks for each name in every loaded object."""
    root = walk.modules[0]
    if search.is_extension:
        for library in _PYTHON_NEEDS:
            walk.load(root, library)
    if any(edge.failed for edge in walk.edges):
        return []  # the absent library may have them
    # Of the names that an unseen library or host may supply, only LibTorch's can be judged.
    is_module = any(name.startswith("PyInit_") for name in root.binary.exports)
    sees_all = (root.binary.kind is Kind.PROGRAM or is_module) and not any(
        edge.supplied and not edge.name.startswith("libpython") for edge in walk.edges
    )
    unbound, left_to_host = [], 0
    for module in list(walk.modules):
        missing = _not_in(walk.modules, module.binary.undefined)
        if search.is_extension:
            missing = [symbol for symbol in missing if not symbol.startswith(("Py", "_Py"))]
        if root.binary.kind is Kind.LIBRARY:
            missing = _supply_from_libtorch(walk, search, module, missing)
        has_libtorch = any(other.role is Role.LIBTORCH for other in walk.modules) if missing else False
        judged = [s for s in missing if (_symbols.is_libtorch(s) and has_libtorch) or sees_all or "@" in s]
        if any(edge.supplied for edge in walk.edges):
            judged = [symbol for symbol in judged if "@" not in symbol]
        left_to_host += len(missing) - len(judged)
        unbound += [Unbound(module, tuple(judged))] if judged else []
    if left_to_host and not any(edge.supplied for edge in walk.edges):
        search.skipped.append(Skipped(f"{left_to_host} undefined symbols", "the program that loads it may have them"))
    return unbound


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
        search.skipped.append(
            Skipped("undefined symbols", "name a shared library, or pass --libtorch", is_routine=True)
        )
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
        wanted = _supply_from_libtorch(walk, search, module, wanted)
        if table.mentioned:
            search.skipped.append(Skipped(f"the undefined symbols of {module.name}", "it was compiled with /GL"))
        elif any(other.role is Role.LIBTORCH for other in walk.modules):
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


def _supply_from_libtorch(walk: Walk, search: Search, importer: Module, symbols: list[str]) -> list[str]:
    """Adds LibTorch's libraries one by one, for as long as a name of LibTorch's is left."""
    loaded = next((module.folder for module in walk.modules if module.role is Role.LIBTORCH), None)
    folder = loaded or search.libtorch
    system: System = importer.binary.system
    for name in (names.file_name(library, system) for library in names.ALL):
        if not (folder and any(map(_symbols.is_libtorch, symbols))):
            break
        if name in folder.names and (provider := walk.load(importer, name)):
            symbols = _draw_from(walk, provider, importer, symbols)
    return _not_in(walk.modules, symbols)
