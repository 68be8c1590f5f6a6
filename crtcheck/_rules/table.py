"""Every rule. --explain, SARIF and docs/rules.md are made from this table, and reports keep its order."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from crtcheck._model.graph import Graph
from crtcheck._rules import libraries, libtorch, redistributable, runtimes, settings, symbols
from crtcheck._rules.problem import Problem


class Rule(NamedTuple):
    name: str
    check: Callable[[Graph], Iterator[Problem]]
    summary: str
    description: str
    near_miss: str
    remedy: str


_RULES = (
    Rule(
        "unreadable-file",
        libraries.unreadable_file,
        "A library that would be loaded is broken",
        "The file that wins the search is truncated, damaged, a Git LFS pointer or no binary. "
        "An error, or a warning if it is delay-loaded.",
        "A broken copy that loses the search.",
        "Copy, unpack or download it again.",
    ),
    Rule(
        "wrong-architecture",
        libraries.wrong_architecture,
        "A library is built for another processor",
        "Every copy of a needed library is for another machine, or the inputs of a link differ in theirs. "
        "An error, or a warning if it is delay-loaded.",
        "A right copy later in the search; ARM64EC and ARM64X files; .NET's AnyCPU.",
        "Build everything for one machine. There is no 32-bit LibTorch.",
    ),
    Rule(
        "mixed-libtorch",
        libtorch.mixed_libtorch,
        "The LibTorch libraries come from different downloads",
        "Some are Debug and some Release, or they do not satisfy each other's imports. The usual cause is a stale "
        "c10.dll beside the program. An error, which replaces the missing symbols and mismatches that it causes.",
        "Copies in different folders that fit each other.",
        "Take all of them from one download.",
    ),
    Rule(
        "crt-mismatch",
        runtimes.crt_mismatch,
        "Debug meets Release, or two major Visual C++ runtimes meet",
        "A Debug module calls C++ functions in a Release one or the other way round, or their runtimes differ in "
        "the major version (120 and 140). They lay out std::string and the containers differently, "
        "and the linker does not notice. An error if the library is LibTorch or one of those functions passes such a "
        "type, else a warning. Also a warning when the debugger's PATH leads to Debug and the shell's to Release, or "
        "the reverse. Among objects, an error for a conflict that the linker reports as LNK2038.",
        "C interfaces; RelWithDebInfo; a folder called Debug; a wrong copy that is not loaded.",
        "Use Debug libraries for a Debug program, and Release ones for all others. "
        "_ITERATOR_DEBUG_LEVEL=0 under /MDd is no fix: it crashes.",
    ),
    Rule(
        "iterator-debug-level",
        settings.iterator_debug_level,
        "Two Debug or two Release modules differ in _ITERATOR_DEBUG_LEVEL",
        "Levels 1 and 2 add a pointer to std::string and to most containers. The level shows in a PDB, in an object's "
        "directives and in the assertions of a debug image. An error if both levels are seen, or if one is and the "
        "other side is an official LibTorch. A warning if one is only the default.",
        "Level 1 against 2 across DLLs; an image that shows no level; a stale or damaged PDB.",
        "Leave _ITERATOR_DEBUG_LEVEL, _HAS_ITERATOR_DEBUGGING and _SECURE_SCL undefined.",
    ),
    Rule(
        "cxx11-abi",
        symbols.cxx11_abi,
        "Two Linux modules differ in _GLIBCXX_USE_CXX11_ABI",
        "A symbol is undefined, and a library exports the same declaration as libstdc++'s other ABI spells it. "
        "An error.",
        "libstdc++ itself, which has both; names that only happen to contain Ss.",
        "Prefer the cxx11 download: changing the macro breaks the program's other C++ libraries.",
    ),
    Rule(
        "unexported-template",
        symbols.unexported_template,
        "The source uses a template instance that LibTorch does not have",
        "LibTorch exports templates such as data_ptr<T> for its element types only. data_ptr<float*>, or "
        "data_ptr<long> on Windows, compiles and then has no definition. An error.",
        "An instance that another LibTorch version had, which is a missing-symbol.",
        "Change the source: data_ptr<float>() gives a flat array, and int64_t replaces long.",
    ),
    Rule(
        "faulty-libtorch",
        libtorch.faulty_libtorch,
        "This LibTorch download is known to fail",
        "The Debug 1.12 aborts in where, cat and stack. Some downloads have MKL's core DLL without the kernels that "
        "it loads at run time. An error.",
        "The Release 1.12.",
        "Move to a later release, or add the kernels from the PyPI package mkl.",
    ),
    Rule(
        "missing-library",
        libraries.missing_library,
        "A needed library cannot be found",
        "An error for a program. A warning if the library is delay-loaded, if it was found only through a hint, if "
        "the input is itself a library, whose host may bring it, or if it is one of NVIDIA's on Linux. A note if it "
        "was found only through --libtorch.",
        "API sets; graphics drivers; python3*.dll for an extension; the DLLs of Windows and of Visual C++ when "
        "checking on another system.",
        "Copy it beside the program, or put its folder on PATH or LD_LIBRARY_PATH.",
    ),
    Rule(
        "outdated-runtime",
        redistributable.outdated_runtime,
        "The msvcp140.dll that would be loaded is too old",
        "Code from toolset 14.40 or later crashes at its first std::mutex lock on a runtime before 14.38: an error. "
        "Otherwise a runtime from an earlier Visual Studio than the toolset (14.2x for 14.3x) is a warning.",
        "A runtime that was not found, on another system. With _DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR it is no error.",
        "Replace the old copy, or install the latest Visual C++ Redistributable.",
    ),
    Rule(
        "missing-symbol",
        symbols.missing_symbol,
        "A library lacks a symbol that is imported from it",
        "A name or ordinal is not exported, or on Linux a version such as GLIBC_2.34 is absent. An error, or a "
        "warning if it is delay-loaded.",
        "Forwarded exports; weak symbols; Python's own symbols; another version that has all that is needed.",
        "Rebuild against the library that is loaded, or load the version that you built against.",
    ),
    Rule(
        "debug-runtime",
        redistributable.debug_runtime,
        "With --expect release, something needs the debug runtime",
        "The debug runtime may not be redistributed. Such a program starts on the developer's PC and on GitHub's "
        "runners, and nowhere else. An error.",
        "Any run without --expect release.",
        "Ship Release builds of the program and of each DLL.",
    ),
    Rule(
        "static-crt",
        settings.static_crt,
        "A /MT module and a /MD module call each other's C++ functions",
        "The two share layouts and the heap, but not locales, FILEs or errno. A warning: such programs mostly run.",
        "C interfaces; an image with no runtime at all.",
        "Build with /MD, as LibTorch is.",
    ),
    Rule(
        "backend-not-linked",
        libtorch.backend_not_linked,
        "The CUDA backend is there, but nothing loads it",
        "The linker drops torch_cuda because no function in it is called directly, and CUDA is then unavailable. "
        "A warning.",
        "Python extensions; programs that name the library, and so load it themselves.",
        "Link with /INCLUDE: and one of its exports, or with -Wl,--no-as-needed.",
    ),
    Rule(
        "openmp-conflict",
        libtorch.openmp_conflict,
        "Two OpenMP runtimes would be loaded",
        "Two of libiomp5md, libomp and libomp140 are in one process, and the second to start ends it. A warning.",
        "vcomp140 beside one of them; a second file that is not loaded, or that only forwards to the first.",
        "Build every part against one OpenMP runtime.",
    ),
)
RULES = {rule.name: rule for rule in _RULES}
