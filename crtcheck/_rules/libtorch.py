"""A LibTorch that is wrong in itself, or in how it is put to use."""

import re
from collections.abc import Iterator

from crtcheck import _symbols
from crtcheck._libtorch import advice, names
from crtcheck._model.facts import Flavor
from crtcheck._model.graph import Copy, Graph, Module, Origin, Role
from crtcheck._model.report import Fix, Severity
from crtcheck._rules import wording
from crtcheck._rules.crossings import comparison
from crtcheck._rules.placement import installing
from crtcheck._rules.problem import Problem, severity
from crtcheck._rules.wording import chain, counted, listed, loaded_from

_MKL_KERNELS = "(def|avx2)"  # the fallback, and the one for most processors
# The exports that PyTorch's own CMake files name, to keep the linker from dropping the DLL.
_ANCHORS = ("?warp_size@", "_linker_symbol_op_cuda@", "?searchsorted_cuda@")


def mixed_libtorch(graph: Graph) -> Iterator[Problem]:
    if not is_mixed(graph):
        return
    modules, lacking = graph.libtorch_modules, _unsatisfied(graph)
    details = loaded_from(graph, *modules)
    if lacking:
        importer, symbols = lacking[0]
        short = listed(e.provider.name for e in graph.edges if e.importer is importer and e.missing and e.provider)
        details += [
            f"{importer.name} misses {counted(len(symbols), 'symbol')} in {short or 'the others'}, such as:",
            f"  {_symbols.readable(symbols[0])}",
            chain(importer),
            wording.NO_SYMBOL.describe(graph),
        ]
    else:
        details.append(
            "They lay out std::string differently: expect 0xC0000005, or 0xC0000142 or WinError 1114 at start."
        )
    flavored = _flavored(graph) if has_mixed_flavors(graph) else []
    cause = (
        f"mix {listed(m.flavor.label for m in flavored if m.flavor)} builds"
        if flavored
        else "come from different releases"
    )
    yield Problem(
        severity(True, *modules),
        f"the LibTorch libraries that would be loaded {cause}",
        [module.path for module in modules],
        details,
        _unmix(graph),
        comparison(flavored) if flavored and graph.on_windows else (),
    )


def faulty_libtorch(graph: Graph) -> Iterator[Problem]:
    libtorch, modules = graph.libtorch, graph.libtorch_modules
    if not (libtorch and modules):
        return
    # A Release program must leave it anyway, which crt-mismatch says.
    leaves_anyway = any(e.provider in modules and e.importer.flavor is Flavor.RELEASE for e in graph.edges)
    if advice.aborts_in_debug(libtorch) and not leaves_anyway:
        then = installing(modules[0])
        fixes = [*advice.nearest(libtorch, "1.13.1", then), Fix(advice.USE_RELEASE_RUNTIME)]
        if graph.expects_release:
            fixes = advice.download(libtorch._replace(flavor=Flavor.RELEASE), f"switch to Release, {then}")
        yield Problem(
            severity(True, *modules),
            f"the {libtorch.label} calls abort() in torch::where, cat and stack, even in a Debug program",
            [module.path for module in modules],
            [
                *loaded_from(graph, *modules),
                "An assertion in its IListRefIterator always fails. The 1.13 releases are free of that.",
            ],
            fixes,
        )
    for core in graph.modules:
        match = re.fullmatch(r"mkl_core((?:\.\d+)?\.dll)", core.name.lower())
        if match and any(link.role is Role.LIBTORCH for link in core.ancestry()):
            yield from _missing_kernels(graph, core, match[1])


def backend_not_linked(graph: Graph) -> Iterator[Problem]:
    if idle := graph.idle_backends:
        if graph.on_windows:
            flags = " ".join(filter(None, map(_include_flag, idle)))
            libraries = listed(copy.path.with_suffix(".lib").name for copy in idle)
            fix = f"link {libraries} with {flags}" if flags else f'call LoadLibraryA("{idle[0].path.name}") at start'
        else:
            fix = "link with -Wl,--no-as-needed -ltorch_cuda -Wl,--as-needed"
        yield Problem(
            Severity.WARNING,
            f"{graph.root.name} does not load {listed(copy.path.name for copy in idle)}, so it cannot use CUDA",
            [graph.root.path, *(copy.path for copy in idle)],
            [
                f"unused in {idle[0].folder.path}",
                "The linker drops a library from which nothing is called. torch::cuda::is_available() is then false.",
            ],
            [Fix(fix), Fix("pass --ignore backend-not-linked, if the CPU is all you need")],
        )


def openmp_conflict(graph: Graph) -> Iterator[Problem]:
    runtimes = [module for module in graph.modules if re.match(r"lib(iomp5(md)?|omp|omp140d?)\.", module.name.lower())]
    # conda's libiomp5md.dll only forwards to libomp.dll.
    own = [module for module in runtimes if not _stands_for_another(module, runtimes)]
    if len({module.binary.soname or module.name for module in own}) > 1:
        yield Problem(
            Severity.WARNING,
            f"two OpenMP runtimes would be loaded: {listed(module.name for module in own)}",
            [module.path for module in own],
            [*map(chain, own), 'The second to start ends the program with "OMP: Error #15".'],
            [Fix("build every part against one OpenMP runtime, or without OpenMP")],
        )


def has_mixed_flavors(graph: Graph) -> bool:
    return len({module.flavor for module in _flavored(graph)}) > 1


def is_mixed(graph: Graph) -> bool:
    return has_mixed_flavors(graph) or bool(_unsatisfied(graph))


def _flavored(graph: Graph) -> list[Module]:
    """Not the stubs, whose flavor does no harm; and on Linux only those whose own names show it."""
    modules = [module for module in graph.libtorch_modules if module.flavor]
    if not graph.on_windows:
        return [module for module in modules if names.stem(module.name) in ("c10", "torch_cpu")]
    return [
        m
        for m in modules
        if any(_symbols.is_cpp(s) for e in graph.edges if m in (e.importer, e.provider) for s in e.symbols)
    ]


def _unsatisfied(graph: Graph) -> list[tuple[Module, tuple[str, ...]]]:
    inside = (e for e in graph.edges if e.missing and e.provider and e.provider.role is Role.LIBTORCH)
    found = [(edge.importer, edge.missing) for edge in inside]
    found += [
        (u.importer, tuple(filter(_symbols.is_libtorch, u.symbols)))
        for u in graph.unbound
        if u.importer.role is Role.LIBTORCH
    ]
    return [(importer, symbols) for importer, symbols in found if symbols and importer.role is Role.LIBTORCH]


def _unmix(graph: Graph) -> list[Fix]:
    modules = graph.libtorch_modules
    folders = list(dict.fromkeys(module.folder.path for module in modules))
    flavor = f"{graph.root.flavor.label} " if graph.root.flavor and graph.root.role is not Role.LIBTORCH else ""
    stale = [
        m for m in modules if m.folder.origin is not Origin.SYSTEM and any(c.folder.path in folders for c in m.shadowed)
    ]
    rest = [module for module in modules if module not in stale]
    if stale and rest and all(module.flavor in (None, graph.root.flavor) for module in rest):
        hiding = f"{listed(module.name for module in stale)} from {stale[0].folder.path}"
        return [Fix(f"remove the stale {hiding}, so that all come from {rest[0].folder.path}")]
    fixes = [Fix(f"take all of them from one {flavor}LibTorch download, in place of those in {listed(folders)}")]
    if (libtorch := graph.libtorch) and libtorch.release and not graph.is_extension:
        wanted = libtorch._replace(flavor=graph.root.flavor if flavor else libtorch.flavor)
        fixes += advice.download(wanted, "and take them from it")
    return fixes


def _missing_kernels(graph: Graph, core: Module, suffix: str) -> Iterator[Problem]:
    """MKL picks a kernel for the processor at its first call, so no import table names one."""
    visible = [name for folder in (core.folder, *graph.folders) for name in folder.names if name.startswith("mkl_")]
    lacking = [
        f"mkl_{family}def{suffix}"
        for family in ("", "vml_")
        if not any(re.fullmatch(f"mkl_{family}{_MKL_KERNELS}{re.escape(suffix)}", name) for name in visible)
    ]
    if lacking and graph.libtorch:
        package = "the PyPI package mkl" + (" 2021.4" if suffix == ".1.dll" else ", in the same version")
        fixes = [
            Fix(
                f"copy the mkl_*{suffix} kernels (def, avx2, vml_def and the rest) from {package} to {core.folder.path}"
            )
        ]
        if (graph.libtorch.release or (9,)) < (2, 4, 1):
            fixes += advice.nearest(graph.libtorch, "2.4.1", "and rebuild against it")
        yield Problem(
            severity(True, core),  # MKL delay-loads its own core, but always needs it
            f"{core.name} has no kernels beside it, such as {listed(lacking)}",
            [core.path],
            [
                *loaded_from(graph, core),
                chain(core),
                f'MKL ends the program with "Cannot load {lacking[0]}" at its first use.',
            ],
            fixes,
        )


def _include_flag(copy: Copy) -> str:
    exports = list(copy.module.binary.exports) if copy.module else []
    anchors = [export for anchor in _ANCHORS for export in exports if anchor in export]
    return f"/INCLUDE:{(anchors or sorted(exports, key=len))[0]}" if exports else ""


def _stands_for_another(module: Module, runtimes: list[Module]) -> bool:
    targets = {target.rpartition(".")[0].lower().removesuffix(".dll") for target in module.binary.forwarders.values()}
    targets |= {entry.library.lower().removesuffix(".dll") for entry in module.binary.imports}
    return any(other.name.lower().removesuffix(".dll") in targets for other in runtimes)
