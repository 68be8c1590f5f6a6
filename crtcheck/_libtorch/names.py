"""LibTorch's file names. They are the same in debug and release downloads."""

import re

from crtcheck._model.binary import System

# Before 1.5 everything was in torch, and before 1.2 in caffe2.
CORE = ("torch_cpu", "c10", "torch", "caffe2")
GPU = ("torch_cuda", "c10_cuda", "torch_cuda_cu", "torch_cuda_cpp", "caffe2_gpu", "torch_hip", "c10_hip", "torch_xpu")
ALL = (*CORE, *GPU, "torch_python", "torch_global_deps")
# Built with LibTorch and in its flavor, but other programs have their own copies.
COMPANIONS = ("fbgemm", "asmjit", "shm")


def stem(file_name: str) -> str:
    """`c10` for c10.dll and for libc10.so."""
    match = re.fullmatch(r"(.*)\.dll|lib(.*)\.so[.\d]*", file_name.lower())
    return (match[1] or match[2] or "") if match else ""


def file_name(library: str, system: System) -> str:
    return f"{library}.dll" if system is System.WINDOWS else f"lib{library}.so"


def is_libtorch(name: str) -> bool:
    return stem(name) in ALL
