"""Which runtime a file was built for."""

import itertools

from crtcheck import _symbols
from crtcheck._abi.runtime_dlls import runtime_dll
from crtcheck._model.binary import Binary, Literals, Pdb, System, Unit
from crtcheck._model.facts import Flavor, Runtime

# The C++ library decides the layouts, so it is asked first: /MD with _DEBUG imports MSVCP140D and a release UCRT.
_DECIDING_FAMILIES = (("msvcp",), ("vcruntime", "msvcr"), ("ucrt",))
_SWITCH_BY_LIBRARY = {"msvcrt": "/MD", "msvcrtd": "/MDd", "libcmt": "/MT", "libcmtd": "/MTd"}
_GENERATION_BY_MSC_VER = {"1600": 100, "1700": 110, "1800": 120}
_MINGW_DLLS = ("libstdc++", "libgcc_s", "libc++", "libwinpthread")
_GNU_LINKER = 2
_CHEAP_TO_SCAN = 16 << 20


def of_image(binary: Binary, pdb: Pdb | None, has: Literals) -> Runtime | None:
    """None for an image without a C runtime."""
    if binary.system is System.LINUX:
        return _libstdcxx_abi(binary)
    libraries = [entry.library.lower() for entry in binary.imports]
    if binary.linker[0] == _GNU_LINKER or any(name.startswith(_MINGW_DLLS) for name in libraries):
        return Runtime("MinGW", "GNU linker or runtime")
    if runtime := _dynamic(binary) or _static(binary, pdb, has):
        return runtime
    return Runtime("msvcrt", "msvcrt.dll") if "msvcrt.dll" in libraries else None


def of_unit(unit: Unit) -> Runtime | None:
    generation = _GENERATION_BY_MSC_VER.get(unit.settings.get("_MSC_VER", ""), 140)
    switch = "/" + unit.settings.get("RuntimeLibrary", "").partition("_")[0]
    if switch in _SWITCH_BY_LIBRARY.values():
        return _visual_cpp(switch, "directive", generation)
    return _by_library(unit.default_libraries, "default library", generation)


def libstdcxx_abi_of(symbol: str) -> Flavor:
    """For a name that is known to mangle differently in the two ABIs."""
    return Flavor.CXX11 if "__cxx11" in symbol or "B5cxx11" in symbol else Flavor.PRE_CXX11


def _visual_cpp(switch: str, evidence: str, generation: int, observed: bool = True) -> Runtime:
    return Runtime(switch, evidence, Flavor.DEBUG if switch.endswith("d") else Flavor.RELEASE, generation, observed)


def _dynamic(binary: Binary) -> Runtime | None:
    imported = [(entry, dll) for entry in binary.imports if (dll := runtime_dll(entry.library))]
    for families in _DECIDING_FAMILIES:
        if deciding := [(entry, dll) for entry, dll in imported if dll.family in families]:
            entry, dll = max(deciding, key=lambda pair: len(pair[0].symbols))
            agree = all((other.generation, other.flavor) == (dll.generation, dll.flavor) for _, other in deciding)
            return _visual_cpp("/MDd" if dll.flavor is Flavor.DEBUG else "/MD", entry.library, dll.generation, agree)
    return None


def _static(binary: Binary, pdb: Pdb | None, has: Literals) -> Runtime | None:
    # A static runtime cannot be newer than the linker, and before 14.0 had to match it.
    generation = 10 * binary.linker[0] if 8 <= binary.linker[0] <= 12 else 140
    if pdb and (linked := _by_library(pdb.libraries, "PDB", generation)) and linked.static:
        return linked
    # NVIDIA's DLLs have hundreds of megabytes of constants and C interfaces, across which the runtime does not matter.
    names = itertools.chain(*(entry.symbols for entry in binary.imports), binary.exports)
    if sum(map(len, binary.constants)) > _CHEAP_TO_SCAN and not any(map(_symbols.is_cpp, names)):
        return None
    if not has([b"CorExitProcess"]) or binary.imported_from("msvcrt.dll"):
        return None
    if has([b"HEAP CORRUPTION DETECTED"]):
        return _visual_cpp("/MTd", "debug heap inside", generation)
    return _visual_cpp("/MT", "built-in runtime", generation)


def _by_library(libraries: tuple[str, ...], evidence: str, generation: int) -> Runtime | None:
    for library in libraries:
        stem = library.lower().replace("\\", "/").rpartition("/")[2].removesuffix(".lib")
        if switch := _SWITCH_BY_LIBRARY.get(stem):
            return _visual_cpp(switch, evidence, generation)
    return None


def _libstdcxx_abi(binary: Binary) -> Runtime | None:
    # LibTorch of either ABI embeds parts of libstdc++ in both, so only its own names count.
    own = [name for name in binary.exports if name.startswith(("_ZN3c10", "_ZNK3c10"))]
    if own and binary.path.name.startswith(("libc10.", "libtorch_cpu.", "libtorch.")):
        names = own
    else:
        names = [name for name in binary.undefined if name.startswith("_Z")]
    if any(libstdcxx_abi_of(name) is Flavor.CXX11 for name in names):
        return Runtime("cxx11 ABI", "symbol names", Flavor.CXX11)
    if names is own or any(name.startswith(("_ZNSs", "_ZNKSs")) for name in names):
        return Runtime("pre-cxx11 ABI", "symbol names", Flavor.PRE_CXX11)
    return None
