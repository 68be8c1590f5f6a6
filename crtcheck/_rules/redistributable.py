"""The Visual C++ runtime DLLs themselves: too old, or not meant to be shipped."""

from collections.abc import Iterator

from crtcheck._abi.runtime_dlls import runtime_dll
from crtcheck._model.facts import Flavor
from crtcheck._model.graph import Edge, Graph, Module, Origin, Role
from crtcheck._model.report import Fix
from crtcheck._rules.problem import Problem, grouped, severity
from crtcheck._rules.wording import chain, listed, loaded_from

REDISTRIBUTABLE = "https://learn.microsoft.com/en-us/cpp/windows/latest-supported-vc-redist"
# From toolset 14.40, std::mutex's constructor no longer calls the runtime. Runtimes before 14.38 rely on that call.
_FIRST_CONSTEXPR_MUTEX, _FIRST_TOLERANT_RUNTIME = (14, 40), (14, 38)


def debug_runtime(graph: Graph) -> Iterator[Problem]:
    if not graph.expects_release:
        return
    needs = {module: "" for module in graph.modules if module.flavor is Flavor.DEBUG}
    for edge in reversed(graph.edges):
        if edge.importer.role is not Role.RUNTIME and (dll := runtime_dll(edge.name)) and dll.flavor is Flavor.DEBUG:
            needs[edge.importer] = edge.name
    if needs:
        names = listed(module.name for module in needs)
        yield Problem(
            severity(True, *needs),
            f"a release was expected, but the debug runtime is needed by {names}",
            [module.path for module in needs],
            [
                *(chain(module, dll or "its built-in debug runtime") for module, dll in list(needs.items())[:4]),
                *loaded_from(graph, *needs),
                "It may not be redistributed, and without Visual Studio its DLLs are missing (0xC0000135).",
            ],
            [Fix(f"ship Release builds of {names}")],
        )


def outdated_runtime(graph: Graph) -> Iterator[Problem]:
    for library, edges in grouped(_into_cpp_runtime(graph), lambda edge: edge.provider).items():
        if not (library and (version := library.binary.file_version)):
            continue
        crashing = [edge.importer for edge in edges if _crashes_at_first_lock(edge)]
        newer = [
            e.importer
            for e in edges
            if (e.importer.binary.linker[0], e.importer.binary.linker[1] // 10) > (14, version[1] // 10)
        ]
        if not (users := crashing or newer) or (not crashing and any(edge.missing for edge in edges)):
            continue
        toolset = max(module.binary.linker for module in users)
        names = listed(module.name for module in users)
        consequence = (
            "The first std::mutex lock crashes: 0xC0000005, or 0xC0000142 or WinError 1114 while a DLL initialises."
            if crashing
            else "Microsoft supports only a runtime at least as new as the toolset, though this one may well work."
        )
        yield Problem(
            severity(bool(crashing), *users),
            f"{library.name} {_dotted(version)} is too old for {names} (toolset {_dotted(toolset)})",
            [library.path, *(module.path for module in users)],
            [*loaded_from(graph, library), chain(users[0], library.name), consequence],
            [update(library)],
        )


def too_old_to_lock(graph: Graph) -> set[Module | None]:
    return {edge.provider for edge in _into_cpp_runtime(graph) if _crashes_at_first_lock(edge)}


def update(library: Module) -> Fix:
    dll = runtime_dll(library.name)
    if library.folder.origin is not Origin.SYSTEM:
        return Fix(
            f"replace the runtime DLLs in {library.folder.path} with current ones, or let the system's load",
            REDISTRIBUTABLE,
        )
    if dll and dll.flavor is Flavor.DEBUG:
        return Fix("update Visual Studio, which installs the debug runtime")
    return Fix("install the latest Visual C++ Redistributable", REDISTRIBUTABLE)


def _into_cpp_runtime(graph: Graph) -> Iterator[Edge]:
    for edge in graph.edges:
        if edge.name.lower() in ("msvcp140.dll", "msvcp140d.dll") and edge.importer.role is not Role.RUNTIME:
            yield edge


def _crashes_at_first_lock(edge: Edge) -> bool:
    version = edge.provider and edge.provider.binary.file_version
    return (
        bool(version and (14, 0) <= version < _FIRST_TOLERANT_RUNTIME)
        and edge.importer.binary.linker >= _FIRST_CONSTEXPR_MUTEX
        and "_Mtx_lock" in edge.symbols
        and "_Mtx_init_in_situ" not in edge.symbols
    )


def _dotted(version: tuple[int, int]) -> str:
    return f"{version[0]}.{version[1]:02}"
