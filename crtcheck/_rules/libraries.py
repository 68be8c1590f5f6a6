"""Imports for which the loader gets no usable file."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from crtcheck._abi.runtime_dlls import runtime_dll, visual_studio
from crtcheck._libtorch import advice, names
from crtcheck._model.binary import Kind
from crtcheck._model.facts import Flavor
from crtcheck._model.graph import Edge, Graph, Origin, Role
from crtcheck._model.report import Fix, Severity
from crtcheck._rules import link, wording
from crtcheck._rules.problem import Problem, grouped, severity
from crtcheck._rules.redistributable import REDISTRIBUTABLE
from crtcheck._rules.wording import chains, listed

_NVIDIA = re.compile(r"lib(cu(da|blas|dnn|fft|file|pti|rand|solver|sparse)|nccl|nv(rtc|JitLink|shmem|ToolsExt))")


class _Absent(Enum):
    LIBTORCH = auto()
    CUDA_BUILD = auto()
    PART_OF_LIBTORCH = auto()
    NVIDIA = auto()
    LLVM_OPENMP = auto()
    RUNTIME = auto()
    OTHER = auto()


def missing_library(graph: Graph) -> Iterator[Problem]:
    def cause(edge: Edge) -> tuple[_Absent, bool, object]:
        absent = _classify(graph, edge)
        return absent, edge.delayed, edge.importer if absent is _Absent.OTHER else None

    edges = [edge for edge in graph.edges if edge.failed and not edge.rejected]
    first_needed = {edge.name.lower(): edge for edge in reversed(edges)}
    edges = [edge for edge in edges if cause(edge) == cause(first_needed[edge.name.lower()])]
    for (absent, delayed, _), group in grouped(edges, cause).items():
        wanted = listed(edge.name for edge in group)
        is_program = graph.root.binary.kind is Kind.PROGRAM
        failure = wording.NO_LIBRARY.describe(graph, delayed=delayed)
        flavor = group[0].importer.flavor
        if absent is _Absent.LIBTORCH:
            needs = f"the {flavor.label} LibTorch" if flavor else "LibTorch"
            message = f"{group[0].importer.name} needs {needs}, but {wanted} cannot be found"
        elif absent is _Absent.CUDA_BUILD and graph.libtorch:
            message = f"{group[0].importer.name} needs {wanted}, but it gets the {graph.libtorch.label}"
        else:
            message = f"{wanted} cannot be found, needed by {listed(edge.importer.name for edge in group)}"
        yield Problem(
            severity(is_program and not delayed and absent is not _Absent.NVIDIA, group[0].importer),
            message,
            [*(edge.name for edge in group), *(edge.importer.path for edge in group)],
            [*chains(group), _tried(group[0]), failure]
            + ["This is a warning because the program that loads it may bring what is missing."] * (not is_program),
            _ways_to_get(graph, absent, group[0]),
            separate=[edge.name for edge in group] if absent is _Absent.OTHER else (),
        )
    yield from _unreachable(graph)


def wrong_architecture(graph: Graph) -> Iterator[Problem]:
    yield from link.machine_conflicts(graph)
    edges = [edge for edge in graph.edges if edge.failed and edge.rejected and edge.rejected[0].module]
    for group in grouped(edges, lambda edge: edge.rejected[0].folder.path).values():
        copy, machine = group[0].rejected[0], graph.root.binary.machine
        other = copy.module.binary.machine if copy.module else ""
        wanted, delayed = listed(edge.name for edge in group), all(edge.delayed for edge in group)
        fixes = [Fix(f"get or build {wanted} for {machine}"), Fix(f"build {graph.root.name} for {other}")]
        if any(names.is_libtorch(edge.name) for edge in group):
            fixes = _libtorch_for(graph, machine)
        failure = wording.OTHER_WIDTH if "x86" in (machine, other) else wording.OTHER_MACHINE
        is_chance = copy.folder.origin.is_guess or (
            graph.root.binary.kind is not Kind.PROGRAM and copy.folder.origin is Origin.PATH
        )
        yield Problem(
            severity(not (delayed or is_chance), group[0].importer),
            f"{graph.root.name} is built for {machine}, but {wanted} for {other}",
            [graph.root.path, *(rejected.path for edge in group for rejected in edge.rejected)],
            [
                f"found in {copy.folder}, and no copy for {machine} follows",
                *chains(group),
                failure.describe(graph, delayed=delayed),
            ],
            fixes,
            separate=[edge.name for edge in group if not names.is_libtorch(edge.name)],
        )


def unreadable_file(graph: Graph) -> Iterator[Problem]:
    edges = [edge for edge in graph.edges if edge.rejected and edge.rejected[0].fault]
    for group in grouped(edges, lambda edge: edge.rejected[0].path).values():
        copy, delayed = group[0].rejected[0], all(edge.delayed for edge in group)
        failure = wording.BAD_IMAGE.describe(graph, delayed=delayed)
        yield Problem(
            severity(not (delayed or copy.folder.origin.is_guess), group[0].importer),
            f"{copy.path.name} {copy.fault}",
            [copy.path],
            [f"found in {copy.folder}", *chains(group[:1]), failure],
            [Fix(f"copy, unpack or download {copy.path} again")],
        )


def _classify(graph: Graph, edge: Edge) -> _Absent:
    if dll := runtime_dll(edge.name):
        return _Absent.LLVM_OPENMP if dll.family == "libomp" else _Absent.RUNTIME
    if graph.libtorch and graph.libtorch.compute == "cpu" and names.stem(edge.name) in names.GPU:
        return _Absent.CUDA_BUILD
    if edge.importer.role is Role.LIBTORCH:
        return _Absent.NVIDIA if _NVIDIA.match(edge.name) else _Absent.PART_OF_LIBTORCH
    return _Absent.LIBTORCH if names.is_libtorch(edge.name) else _Absent.OTHER


def _ways_to_get(graph: Graph, absent: _Absent, edge: Edge) -> list[Fix]:
    libtorch, dll = graph.libtorch, runtime_dll(edge.name)
    if graph.is_extension and absent is _Absent.LIBTORCH:
        return [Fix("activate the environment that has torch, or name its torch folder with --libtorch")]
    match absent:
        case _Absent.LIBTORCH if graph.root.binary.machine == "x86":
            return _libtorch_for(graph, "x86")
        case _Absent.LIBTORCH:
            page = advice.from_download_page(edge.importer.flavor, "if you have none")
            return [
                _expose(graph, "LibTorch's lib folder"),
                Fix("run crtcheck with --libtorch DIR, to check the LibTorch that it will get at run time"),
                page,
            ]
        case _Absent.CUDA_BUILD if libtorch:
            return advice.download(libtorch._replace(compute="cu*"), "and use it in place of the CPU one")
        case _Absent.LLVM_OPENMP if libtorch and edge.importer.role is Role.LIBTORCH:
            return advice.nearest(libtorch, "2.4.1", "as 2.4.0 was published without this DLL, and rebuild against it")
        case _Absent.LLVM_OPENMP:
            return [
                Fix(f"build {edge.importer.name} with /openmp, not /openmp:llvm, whose DLL is in no redistributable")
            ]
        case _Absent.RUNTIME if dll and dll.flavor is Flavor.DEBUG:
            return [Fix(f"use Release builds here: the debug runtime comes only with {visual_studio(dll.generation)}")]
        case _Absent.RUNTIME if dll:
            return [Fix(f"install the Visual C++ Redistributable for {visual_studio(dll.generation)}", REDISTRIBUTABLE)]
        case _Absent.NVIDIA:
            return [Fix("install the CUDA libraries where the program will run: not every LibTorch download has them")]
        case _Absent.PART_OF_LIBTORCH if edge.name.lower().startswith("mkl_"):
            return [_expose(graph, "LibTorch's lib folder"), _expose(graph, "the PyPI package mkl's Library/bin")]
        case _Absent.PART_OF_LIBTORCH:
            return [_expose(graph, "a complete LibTorch's lib folder")]
    return [
        _expose(graph, "the library's folder"),
        Fix("run crtcheck with --path DIR, if it gets that folder only at run time"),
    ]


def _libtorch_for(graph: Graph, machine: str) -> list[Fix]:
    if machine == "x86":
        return [Fix(f"build {graph.root.name} for x64: there is no 32-bit LibTorch")]
    if graph.rejected_libtorch:
        wanted = graph.rejected_libtorch._replace(
            machine=machine, flavor=graph.root.flavor or graph.rejected_libtorch.flavor
        )
        return advice.download(wanted, "and use it in place of this one")
    return [advice.from_download_page(graph.root.flavor, f"for {machine}")]


def _expose(graph: Graph, folder: str) -> Fix:
    if graph.is_extension and graph.on_windows:
        return Fix(f"call os.add_dll_directory on {folder} before the import: Python ignores PATH")
    if graph.on_windows:
        return Fix(f"copy all DLLs from {folder} beside {graph.root.name}, or put that folder on PATH")
    return Fix(f"link with -Wl,-rpath and {folder}, or put that folder on LD_LIBRARY_PATH")


def _tried(edge: Edge) -> str:
    return "searched: " + (listed((folder.path for folder in edge.tried if folder.names), most=12) or "no folder")


def _unreachable(graph: Graph) -> Iterator[Problem]:
    """What crtcheck found, but the loader will not."""
    if not graph.root.binary.is_image:
        return
    unsearched = {origin for origin in Origin if origin.is_hint}
    if graph.expects_release:  # users have no debugger
        unsearched.add(Origin.DEBUGGER)
    if not graph.is_extension:  # Python loads its torch
        unsearched.add(Origin.LIBTORCH_OPTION)
    searched = {folder.path for folder in graph.folders if folder.origin not in unsearched}
    modules = [module for module in graph.modules[1:] if module.folder.path not in searched]
    for group in grouped(modules, lambda module: module.folder.path).values():
        folder, loader = group[0].folder, "Windows" if graph.on_windows else "the loader"
        found = listed((module.name for module in group), most=3)
        other = next((copy for module in group for copy in module.shadowed if copy.folder.path in searched), None)
        variable = "PATH" if graph.on_windows else "LD_LIBRARY_PATH"
        outcome = f"would take {other.path}, not {found}" if other else f"will not find {found}"
        failure = wording.NO_LIBRARY.describe(graph)
        yield Problem(
            Severity.NOTE if folder.origin is Origin.LIBTORCH_OPTION else Severity.WARNING,
            f"{loader} {outcome} (found only {folder.reason})" + f" until that folder is on {variable}" * (not other),
            [module.path for module in group],
            [f"found in {folder.path}"] + [failure] * (not other),
            [_expose(graph, str(folder.path))],
        )
