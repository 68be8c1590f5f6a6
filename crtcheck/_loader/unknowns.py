"""What a finished graph leaves unknown. Unknown is not fine, so the report lists it."""

import collections
from collections.abc import Iterator

from crtcheck import _symbols
from crtcheck._loader.disk import Disk
from crtcheck._loader.inspector import Inspector
from crtcheck._loader.search import Options
from crtcheck._model.binary import Kind
from crtcheck._model.graph import Graph, Role, Skipped


def unknowns(graph: Graph, options: Options, disk: Disk, inspector: Inspector) -> Iterator[Skipped]:
    named, system = options.libtorch, graph.root.binary.system
    if named and not disk.libtorch_folder(named.path, system):
        yield Skipped(f"--libtorch {named.path}", f"it is no LibTorch for {system.title()}")
    for folder in options.path:
        if not folder.names:
            yield Skipped(f"--path {folder.path}", "it is empty, or no folder")
    for module in graph.inputs:
        if members := module.binary.bitcode:
            what = module.name if module.binary.kind is Kind.OBJECT else f"{len(members)} members of {module.name}"
            yield Skipped(what, "LLVM bitcode cannot be read")
    edges = (edge for edge in graph.edges if edge.provider and edge.provider.level and edge.importer.level)
    sides = (s for e in edges if any(map(_symbols.is_cpp, e.symbols)) for s in (e.importer, e.provider) if s)
    by_reason = collections.defaultdict(list)
    for side in dict.fromkeys(sides):
        # An official LibTorch has the default level.
        if side.role is Role.ORDINARY and (reason := inspector.facts(side.binary).why_no_level):
            by_reason[reason].append(side.name)
    for reason, files in by_reason.items():
        what = " and ".join(files) if len(files) <= 2 else f"{files[0]} and {len(files) - 1} more"
        yield Skipped(f"the iterator level of {what}", reason, is_routine=True)
