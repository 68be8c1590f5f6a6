from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from crtcheck._abi.runtime_dlls import runtime_dll, visual_studio
from crtcheck._libtorch import advice, faults, names
from crtcheck._model.abi import Flavor
from crtcheck._model.facts import Facts
from crtcheck._model.graph import Edge, Module, Origin
from crtcheck._model.report import Fix, Severity
from crtcheck._rules.rule import Problem, Rule, grouped, severity
from crtcheck._rules.shared import redistributable
from crtcheck._rules.shared.wording import chains, expose, listed, named


class _Absent(Enum):
    LIBTORCH = auto()
    CUDA_BUILD = auto()
    PART_OF_LIBTORCH = auto()
    NVIDIA = auto()
    LLVM_OPENMP = auto()
    RUNTIME = auto()
    OTHER = auto()


class _Cause(NamedTuple):
    absent: _Absent
    delayed: bool
    importer: Module | None  # other products' libraries are told apart by who needs them


def _check(facts: Facts) -> Iterator[Problem]:
    causes: dict[str, _Cause] = {}  # by the first import of each library
    edges = []
    for edge in facts.graph.edges:
        if edge.failed and not edge.rejected:
            cause = _cause(facts, edge)
            if causes.setdefault(edge.name.lower(), cause) == cause:
                edges.append(edge)
    for cause, group in grouped(edges, lambda edge: causes[edge.name.lower()]).items():
        yield _not_found(facts, cause, group)
    yield from _out_of_reach(facts)


def _cause(facts: Facts, edge: Edge) -> _Cause:
    absent = _classify(facts, edge)
    return _Cause(absent, edge.delayed, edge.importer if absent is _Absent.OTHER else None)


def _classify(facts: Facts, edge: Edge) -> _Absent:
    if dll := runtime_dll(edge.name):
        return _Absent.LLVM_OPENMP if dll.family == "libomp" else _Absent.RUNTIME
    if facts.libtorch and facts.libtorch.compute == "cpu" and names.stem(edge.name) in names.GPU:
        return _Absent.CUDA_BUILD
    if edge.importer.is_libtorch:
        return _Absent.NVIDIA if names.is_from_nvidia(edge.name) else _Absent.PART_OF_LIBTORCH
    return _Absent.LIBTORCH if names.is_library(edge.name) else _Absent.OTHER


def _not_found(facts: Facts, cause: _Cause, edges: list[Edge]) -> Problem:
    scenario = facts.scenario
    stops_start_up = scenario.search_is_known and not cause.delayed and cause.absent is not _Absent.NVIDIA
    failure = scenario.words.delayed if cause.delayed else scenario.words.no_library
    details = [*chains(edges), _folders_tried(edges[0]), failure]
    if not scenario.search_is_known:
        details.append("This is a warning because the program that loads it may bring what is missing.")
    libraries = [edge.name for edge in edges]
    return Problem(
        severity=severity(stops_start_up, edges[0].importer),
        message=_message(facts, cause.absent, edges),
        files=[*libraries, *(edge.importer.path for edge in edges)],
        details=details,
        fixes=_fixes(facts, cause.absent, edges[0]),
        separate=libraries if cause.absent is _Absent.OTHER else (),
    )


def _message(facts: Facts, absent: _Absent, edges: list[Edge]) -> str:
    importer = edges[0].importer
    wanted = listed(edge.name for edge in edges)
    if absent is _Absent.LIBTORCH:
        flavor = facts.flavor(importer)
        needed = f"the {flavor.label} LibTorch" if flavor else "LibTorch"
        return f"{importer.name} needs {needed}, but {wanted} cannot be found"
    if absent is _Absent.CUDA_BUILD and facts.libtorch:
        return f"{importer.name} needs {wanted}, but it gets the {facts.libtorch.label}"
    return f"{wanted} cannot be found, needed by {named(edge.importer for edge in edges)}"


def _folders_tried(edge: Edge) -> str:
    paths = [folder.path for folder in edge.tried if folder.names]
    return f"searched: {listed(paths, most=12) or 'no folder'}"


def _fixes(facts: Facts, absent: _Absent, edge: Edge) -> list[Fix]:
    libtorch = facts.libtorch
    dll = runtime_dll(edge.name)
    match absent:
        case _Absent.LIBTORCH:
            return _ways_to_get_libtorch(facts, edge.importer)
        case _Absent.CUDA_BUILD if libtorch:
            return advice.download(replace(libtorch, compute="cu*"), "and use it in place of the CPU one")
        case _Absent.LLVM_OPENMP if libtorch and edge.importer.is_libtorch:
            then = "as 2.4.0 was published without this DLL, and rebuild against it"
            return advice.nearest(libtorch, faults.NO_OPENMP.cured_in, then)
        case _Absent.LLVM_OPENMP:
            importer = edge.importer.name
            return [Fix(f"build {importer} with /openmp, not /openmp:llvm, whose DLL is in no redistributable")]
        case _Absent.RUNTIME if dll and dll.flavor is Flavor.DEBUG:
            return [Fix(f"use Release builds here: the debug runtime comes only with {visual_studio(dll.generation)}")]
        case _Absent.RUNTIME if dll:
            text = f"install the Visual C++ Redistributable for {visual_studio(dll.generation)}"
            return [Fix(text, redistributable.URL)]
        case _Absent.NVIDIA:
            return [Fix("install the CUDA libraries where the program will run: not every LibTorch download has them")]
        case _Absent.PART_OF_LIBTORCH if edge.name.lower().startswith("mkl_"):
            return [expose(facts, "LibTorch's lib folder"), expose(facts, "the PyPI package mkl's Library/bin")]
        case _Absent.PART_OF_LIBTORCH:
            return [expose(facts, "a complete LibTorch's lib folder")]
    tell_crtcheck = Fix("run crtcheck with --path DIR, if it gets that folder only at run time")
    return [expose(facts, "the library's folder"), tell_crtcheck]


def _ways_to_get_libtorch(facts: Facts, importer: Module) -> list[Fix]:
    root = facts.graph.root
    if facts.scenario.is_python:
        return [Fix("activate the environment that has torch, or name its torch folder with --libtorch")]
    if root.binary.machine == "x86":
        return [Fix(f"build {root.name} for x64: there is no 32-bit LibTorch")]
    return [
        expose(facts, "LibTorch's lib folder"),
        Fix("run crtcheck with --libtorch DIR, to check the LibTorch that it will get at run time"),
        advice.from_download_page(facts.flavor(importer), "if you have none"),
    ]


def _out_of_reach(facts: Facts) -> Iterator[Problem]:
    """What crtcheck found, but the loader will not."""
    unsearched = facts.scenario.unsearched
    words = facts.scenario.words
    searched = {folder.path for folder in facts.graph.folders if folder.origin not in unsearched}
    modules = [module for module in facts.graph.modules if module.folder.origin in unsearched]
    for path, group in grouped(modules, lambda module: module.folder.path).items():
        if path in searched:
            continue
        folder = group[0].folder
        found = f"{named(group, most=3)} (found only {folder.reason})"
        details = [f"found in {path}"]
        others = [copy for module in group for copy in module.shadowed if copy.folder.path in searched]
        if others:
            message = f"{words.loader} would take {others[0].path}, not {found}"
        else:
            message = f"{words.loader} will not find {found} until that folder is on {words.variable}"
            details.append(words.no_library)
        yield Problem(
            severity=Severity.NOTE if folder.origin is Origin.LIBTORCH_OPTION else Severity.WARNING,
            message=message,
            files=[module.path for module in group],
            details=details,
            fixes=[expose(facts, path)],
        )


RULE = Rule(
    name="missing-library",
    check=_check,
    summary="A needed library cannot be found",
    description="An error for a program. A warning if the library is delay-loaded, if it was found only through a "
    "hint, if the input is itself a library, whose host may bring it, or if it is one of NVIDIA's on "
    "Linux. A note if it was found only through --libtorch.",
    near_miss="API sets; graphics drivers; python3*.dll for an extension; the DLLs of Windows and of Visual C++ "
    "when checking on another system.",
    remedy="Copy it beside the program, or put its folder on PATH or LD_LIBRARY_PATH.",
)
