"""Libraries that are nowhere on their route."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from crtcheck._abi.runtime_dlls import runtime_dll, visual_studio
from crtcheck._libtorch import advice, faults, late_loads, names
from crtcheck._model.abi import Flavor
from crtcheck._model.facts import Facts
from crtcheck._model.graph import Edge, Folder, Module, Origin
from crtcheck._model.libtorch import span
from crtcheck._model.report import Fix
from crtcheck._rules.rule import Problem, grouped, severity
from crtcheck._rules.shared import cure, project, redistributable
from crtcheck._rules.shared.failures import failure_to_find, is_mkl_kernel
from crtcheck._rules.shared.repointing import ways_out
from crtcheck._rules.shared.wording import chains, expose, listed, named

_MOST_NAMES = 12
_USUAL_PLACES = (Origin.BESIDE, Origin.SYSTEM, Origin.CURRENT, Origin.PATH)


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


def check(facts: Facts) -> Iterator[Problem]:
    causes: dict[str, _Cause] = {}  # by the first import of each library
    edges = []
    for edge in facts.graph.edges:
        if edge.failed and not edge.rejected and not is_mkl_kernel(edge):
            cause = _cause(facts, edge)
            if causes.setdefault(edge.name.lower(), cause) == cause:
                edges.append(edge)
    for cause, group in grouped(edges, lambda edge: causes[edge.name.lower()]).items():
        yield _not_found(facts, cause, group)


def _cause(facts: Facts, edge: Edge) -> _Cause:
    absent = _classify(facts, edge)
    return _Cause(absent, edge.delayed, edge.importer if absent is _Absent.OTHER else None)


def _classify(facts: Facts, edge: Edge) -> _Absent:
    if dll := runtime_dll(edge.name):
        return _Absent.LLVM_OPENMP if dll.family == "libomp" else _Absent.RUNTIME
    if facts.libtorch and facts.libtorch.compute == "cpu" and names.stem(edge.name) in names.GPU:
        return _Absent.CUDA_BUILD
    below_libtorch = edge.importer.serves_libtorch
    # An extension's own need of CUDA ends with LibTorch's.
    is_beside_libtorch = facts.libtorch is not None and not facts.scenario.search_is_known
    if names.is_from_nvidia(edge.name) and (below_libtorch or is_beside_libtorch or names.is_part(edge.importer.name)):
        return _Absent.NVIDIA
    if edge.importer.is_libtorch or (below_libtorch and names.is_shipped_with_it(edge.name)):
        return _Absent.PART_OF_LIBTORCH
    return _Absent.LIBTORCH if names.is_library(edge.name) else _Absent.OTHER


def _not_found(facts: Facts, cause: _Cause, edges: list[Edge]) -> Problem:
    scenario = facts.scenario
    # No folder that a script adds can give a CUDA library to a torch for the CPU.
    is_known = scenario.search_is_known or (scenario.is_python and cause.absent is _Absent.CUDA_BUILD)
    stops_start_up = not cause.delayed and cause.absent is not _Absent.NVIDIA
    details = [*chains(edges), _folders_tried(edges[0]), failure_to_find(facts, edges[0])]
    if cause.absent is _Absent.LIBTORCH:
        details[:0] = cure.built_against(facts, edges[0].importer)
    libraries = [edge.name for edge in edges]
    return Problem(
        severity=severity(stops_start_up, edges[0].importer),
        doubt="" if is_known else scenario.why_unsure,
        message=_message(facts, cause.absent, edges),
        files=[*libraries, *(edge.importer.path for edge in edges)],
        details=details,
        fixes=_fixes(facts, cause.absent, edges),
        separate=libraries if cause.absent is _Absent.OTHER else (),
        shared_cause="CUDA is not installed" if cause.absent is _Absent.NVIDIA else "",
    )


def _message(facts: Facts, absent: _Absent, edges: list[Edge]) -> str:
    importer = edges[0].importer
    wanted = listed((edge.name for edge in edges), most=_MOST_NAMES)
    if absent is _Absent.LIBTORCH:
        flavor = facts.flavor(importer)
        needed = f"the {flavor.label} LibTorch" if flavor else "LibTorch"
        if facts.needs and facts.needs.versions:
            needed += f" {span(facts.needs.versions)}"
        return f"{importer.name} needs {needed}, but {wanted} cannot be found"
    if absent is _Absent.CUDA_BUILD and facts.libtorch:
        return f"{importer.name} needs {wanted}, but it gets the {facts.libtorch.label}"
    return f"{wanted} cannot be found, needed by {named(edge.importer for edge in edges)}"


def _fixes(facts: Facts, absent: _Absent, edges: list[Edge]) -> list[Fix]:
    edge = edges[0]
    dll = runtime_dll(edge.name)
    match absent:
        case _Absent.LIBTORCH:
            return _ways_to_get_libtorch(facts)
        case _Absent.CUDA_BUILD:
            return cure.offer(facts)
        case _Absent.LLVM_OPENMP if edge.importer.is_libtorch:
            return cure.offer_if_other(facts) or [Fix(f"use LibTorch {faults.NO_OPENMP.cured_in} or a later one")]
        case _Absent.LLVM_OPENMP:
            importer = edge.importer.name
            return [Fix(f"build {importer} with /openmp, not /openmp:llvm, whose DLL is in no redistributable")]
        case _Absent.RUNTIME if dll and dll.flavor is Flavor.DEBUG:
            return [Fix(f"use Release builds here: the debug runtime comes only with {visual_studio(dll.generation)}")]
        case _Absent.RUNTIME if dll:
            return [Fix(f"install {redistributable.name(dll.generation)}", redistributable.URL)]
        case _Absent.NVIDIA:
            by_hand = Fix("install the CUDA libraries where the program will run: not every LibTorch download has them")
            return [*cure.offer_of_a_package(facts), by_hand]
        case _Absent.PART_OF_LIBTORCH if late_loads.is_mkls(edge.name):
            package = late_loads.mkl_package(edge.name)
            return [expose(facts, f"Library/bin of {package}"), *cure.offer_if_other(facts)]
        case _Absent.PART_OF_LIBTORCH:
            return cure.offer_of_a_package(facts) or [
                expose(facts, "a complete LibTorch's lib folder"),
                *cure.offer(facts),
            ]
    libraries = listed((edge.name for edge in edges), most=_MOST_NAMES)
    folder = f"the folder that has {libraries}" if len(edges) == 1 else f"the folders that have {libraries}"
    tell_crtcheck = Fix("run crtcheck with --path DIR, if it gets that folder only at run time")
    return [expose(facts, folder, delayed=edge.delayed), tell_crtcheck]


def _ways_to_get_libtorch(facts: Facts) -> list[Fix]:
    root = facts.graph.root
    if facts.scenario.is_python:
        activate = Fix("activate the environment that has torch, or name its torch folder with --libtorch")
        return [activate, *cure.offer_of_a_package(facts)]
    if root.binary.machine == "x86":
        return [advice.build_for_x64(root.name)]
    if facts.unfinished_folder:
        return [add_lib(facts, facts.unfinished_folder)]
    if from_the_project := _through_the_project(facts):
        return from_the_project
    if_at_hand = [
        expose(facts, "your LibTorch's lib folder"),
        Fix("run crtcheck with --libtorch DIR, to check the LibTorch that it will get at run time"),
    ]
    if downloads := cure.offer_if_other(facts):
        return downloads + if_at_hand
    return [*if_at_hand, advice.from_download_page(facts.needs.flavor if facts.needs else None, "if you have none")]


def _through_the_project(facts: Facts) -> list[Fix]:
    """Nothing unless the LibTorch that its project links is on this machine, and of a release that suits."""
    setup, needs = facts.setup, facts.needs
    if not (setup and setup.uses and needs):
        return []
    libtorch = setup.linked.libtorch
    if not (libtorch and setup.linked.folder) or (needs.versions and libtorch.version not in needs.versions):
        return []
    if wrong := project.settings_at_fault(facts, setup):
        return ways_out(setup, facts.cure, wrong, libtorch)
    if (libtorch.flavor, libtorch.machine) != (needs.flavor, needs.machine) or faults.fault_of(libtorch):
        return []
    return [expose(facts, libtorch.folder)]


def add_lib(facts: Facts, folder: Folder) -> Fix:
    entry = f"the entry {folder.path} {folder.reason}"
    return Fix(f"add {facts.scenario.words.separator}lib to {entry}: the libraries are in {folder.path / 'lib'}")


def _folders_tried(edge: Edge) -> str:
    """The usual places by their kind, and only the others by their paths."""
    places = []
    for folder in edge.tried:
        if folder.names and folder.is_searched:
            places.append(folder.reason if folder.origin in _USUAL_PLACES else f"in {folder.path}")
    return f"searched: {listed(places, most=6) or 'no folder'}"
