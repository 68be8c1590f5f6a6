"""The version, flavor and CUDA variant of a LibTorch, from its libraries and from the tree around them."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from crtcheck import _formats
from crtcheck._libtorch import names
from crtcheck._model.binary import Binary, System
from crtcheck._model.facts import LibTorch
from crtcheck._model.graph import Module

_VERSION = r"(\d{1,3}\.\d{1,3}\.\d{1,3}[\w.]{0,40})(?:\+([\w.]{1,40}))?"
_HEADER = r"TORCH_VERSION_MAJOR (\d{1,3})\b.*?TORCH_VERSION_MINOR (\d{1,3})\b.*?TORCH_VERSION_PATCH (\d{1,3})\b"
_VERSION_FILES = {
    "build-version": rf"\A\s*{_VERSION}",
    "version.py": rf"__version__[^=\n]*= *['\"]{_VERSION}",
    "share/cmake/Torch/TorchConfigVersion.cmake": rf'set\(PACKAGE_VERSION "{_VERSION}',
}
_HEAD = 8192  # the patterns backtrack
_VERSION_HEADERS = ("include/torch/headeronly/version.h", "include/torch/csrc/api/include/torch/version.h")


def identify(modules: Iterable[Module]) -> LibTorch | None:
    """`modules` are those of one process; the biggest core library stands for them all."""
    by_stem = {names.stem(module.name): module for module in modules}
    core = [by_stem[stem] for stem in names.CORE if stem in by_stem]
    if not core:
        return None
    main = core[0]
    flavor = next((module.flavor for module in core if module.flavor), None)
    folder = main.path.parent
    version, suffix = _from_tree(folder.parent) if folder.name.lower() in ("lib", "bin") else (None, "")
    embedded = next(filter(None, (_embedded_version(module.binary) for module in core)), None)
    if embedded and not re.match(rf"{re.escape(embedded)}(?!\d)", version or ""):
        version, suffix = embedded, ""  # the DLL was copied into another release's tree
    if suffix.startswith("git"):
        version = f"{version}+{suffix}"
    is_variant = re.fullmatch(r"cpu|cu\d+|rocm[\d.]+|xpu", suffix := suffix.removesuffix(".cxx11.abi"))
    compute = suffix if is_variant else _compute(main.binary, main.folder.names)
    return LibTorch(folder, main.binary.system, main.binary.machine, flavor, version, compute)


def _from_tree(root: Path) -> tuple[str | None, str]:
    for name, pattern in _VERSION_FILES.items():
        if match := re.search(pattern, text := _formats.text_or_nothing(root / name)[:_HEAD]):
            cuda = re.search(r"^cuda\b[^=\n]*= *['\"](\d+)\.(\d+)", text, re.MULTILINE)
            return match[1], match[2] or (f"cu{cuda[1]}{cuda[2]}" if cuda else "")
    for name in _VERSION_HEADERS:
        if match := re.search(_HEADER, _formats.text_or_nothing(root / name)[:_HEAD], re.DOTALL):
            return ".".join(match.groups()), ""
    return None, ""


def _embedded_version(binary: Binary) -> str | None:
    """No DLL has a version resource, but MSVC puts each build option's value just before its name."""
    if binary.system is System.LINUX or names.stem(binary.path.name) == "c10":
        return None
    return _build_option(binary, b"TORCH_VERSION", _VERSION)


def _build_option(binary: Binary, name: bytes, pattern: str) -> str | None:
    found = _formats.find_constant(binary, [b"\0" + name + b"\0"])
    value = found[1].rstrip(b"\0").rpartition(b"\0")[2].decode("latin-1") if found else ""
    match = re.fullmatch(pattern, value, re.ASCII)
    return match[1] if match else None


def _compute(main: Binary, beside: Mapping[str, object]) -> str:
    files = [*beside, *(entry.library.lower() for entry in main.imports)]
    stems = set(map(names.stem, files))
    if "torch_hip" in stems:
        return "rocm*"
    if "torch_xpu" in stems:
        return "xpu"
    # A CUDA build's torch_cpu.dll imports the profiler, even where it was copied without torch_cuda.dll.
    if stems.isdisjoint(names.GPU) and not any(entry.library.lower().startswith("cupti") for entry in main.imports):
        return "cpu"
    listing = "\n".join(files)
    if exact := re.search(r"^(?:nvrtc-builtins64_(\d+)\.dll|libnvrtc-builtins.*\.so\.(\d+)\.(\d+))", listing, re.M):
        return "cu" + "".join(filter(None, exact.groups()))
    if main.system is System.WINDOWS and (built := _build_option(main, b"CUDA_VERSION", r"(\d\d?\.\d)")):
        return "cu" + built.replace(".", "")
    major = re.search(r"^(?:cudart64_|libcudart.*\.so\.)(9|1\d)", listing, re.M)
    return f"cu{major[1] if major else ''}*"
