"""What a graph contributes to the report, apart from its findings."""

import dataclasses
from collections.abc import Iterator

from crtcheck._libtorch import names
from crtcheck._model.binary import Kind
from crtcheck._model.facts import LibTorch
from crtcheck._model.graph import Graph, Module, Origin, Role
from crtcheck._model.report import Fact, LibTorchInfo, ModuleInfo


def modules(subject: str, graph: Graph) -> Iterator[ModuleInfo]:
    """All that would be loaded or cannot be, without the system's own libraries."""
    for module in filter(_is_shown, graph.modules):
        runtime, level = module.runtime, module.level
        parent = next((link for link in module.ancestry() if link is not module and _is_shown(link)), None)
        yield ModuleInfo(
            subject,
            module.name,
            str(module.path),
            needed_by=str(parent.path) if parent else None,
            found_by=module.folder.origin.value,
            machine=module.binary.machine,
            runtime=runtime and Fact(runtime.name, runtime.observed, runtime.evidence),
            iterator_level=level and Fact(level.name, level.observed, level.evidence),
            delay_loaded=module.delayed,
            shadows=tuple(str(copy.path) for copy in module.shadowed),
            _reason=module.folder.reason,
        )
    for edge in {edge.name.lower(): edge for edge in reversed(graph.edges) if edge.failed}.values():
        importer = next(filter(_is_shown, edge.importer.ancestry()))
        reason = "cannot be loaded" if edge.rejected else "not found"
        yield ModuleInfo(subject, edge.name, None, str(importer.path), None, delay_loaded=edge.delayed, _reason=reason)


def libtorches(subject: str, graph: Graph) -> Iterator[LibTorchInfo]:
    if libtorch := graph.libtorch:
        info, root = _info(subject, libtorch, loaded=True), graph.root
        cores = (
            m for m in graph.libtorch_modules if names.stem(m.name) in names.CORE and m.path.parent == libtorch.folder
        )
        is_inside = root.path.parent == libtorch.folder and root.binary.kind is Kind.LIBRARY
        if is_inside and (root.role is Role.LIBTORCH or libtorch.folder.name == "lib"):
            info = dataclasses.replace(info, _is_input=True)
        elif core := next(cores, None):
            losers = [f"; wins over {copy.folder.path}" for copy in core.shadowed if not copy.folder.origin.is_hint]
            info = dataclasses.replace(
                info, _description=f"{info._description} ({core.folder.reason}{''.join(losers[:1])})"
            )
        yield info
    if graph.linked_libtorch:
        yield _info(subject, graph.linked_libtorch, loaded=False)


def _is_shown(module: Module) -> bool:
    is_systems = module.role is Role.SYSTEM or (module.role is Role.RUNTIME and module.folder.origin is Origin.SYSTEM)
    return module.parent is None or not is_systems


def _info(subject: str, libtorch: LibTorch, *, loaded: bool) -> LibTorchInfo:
    return LibTorchInfo(
        subject,
        str(libtorch.folder),
        libtorch.version,
        libtorch.flavor and libtorch.flavor.value,
        None if "*" in libtorch.compute else libtorch.compute,
        libtorch.machine,
        loaded,
        _description=f"the {libtorch.label} in {libtorch.folder}",
    )
