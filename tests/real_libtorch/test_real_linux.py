"""The two Linux faults and their fixed forms, compiled by g++ against the real LibTorch."""

import re
import subprocess

import pytest
import wheels
from scene import only, said, verdicts

import crtcheck
from crtcheck import _symbols

pytestmark = pytest.mark.libtorch
EXTENSION = """
#include <ATen/core/Tensor.h>
extern "C" void* PyModule_Create2(void*, int);
extern "C" void* PyInit_x() { return PyModule_Create2(nullptr, 0); }
void* rows(const at::Tensor& tensor) { return tensor.data_ptr<ELEMENT>(); }
"""
DEVICE = """
#include <c10/core/Device.h>
int main() { return c10::Device(std::string("cpu")).str().size() != 3; }
"""


@pytest.fixture(scope="module")
def torch():
    return wheels.linux("torch", "2.13.0+cpu")


@pytest.fixture
def build(tool, torch, tmp_path):
    def compile_(source, name, *flags):
        (tmp_path / "x.cpp").write_text(source)
        link = (
            []
            if "-c" in flags
            else [f"-L{torch}/lib", f"-Wl,--no-as-needed,-rpath,{torch}/lib", "-ltorch_cpu", "-lc10"]
        )
        subprocess.run(
            [tool("g++"), "-std=c++20", f"-I{torch}/include", "x.cpp", "-o", name, *flags, *link],
            cwd=tmp_path,
            check=True,
        )
        return tmp_path / name

    return compile_


@pytest.fixture
def undefined(tool):
    """The loader's own answer. ldd may run a file, which is fine for one that the test built."""

    def ask(path):
        run = subprocess.run([tool("ldd"), "-r", path], capture_output=True, text=True)
        return {name for name in re.findall(r"undefined symbol: (\w+)", run.stdout + run.stderr) if name[:2] != "Py"}

    return ask


def test_data_ptr_of_a_pointer(build, torch, undefined):
    faulty = build(EXTENSION, "faulty.so", "-shared", "-fPIC", "-DELEMENT=float*")
    (symbol,) = undefined(faulty)
    text = said(only(crtcheck.check(faulty, libtorch=torch), "error unexported-template"))
    assert symbol in text and "data_ptr<float>()" in text
    fixed = build(EXTENSION, "fixed.so", "-shared", "-fPIC", "-DELEMENT=float")
    assert not undefined(fixed) and crtcheck.check(fixed, libtorch=torch).findings == ()


def test_the_old_abi_in_a_library_and_in_an_object(build, torch, undefined):
    old = "-D_GLIBCXX_USE_CXX11_ABI=0"
    library = build(DEVICE, "old.so", "-shared", "-fPIC", old)
    text = said(only(crtcheck.check(library), "error cxx11-abi"))
    assert any(f"needed:   {name}" in text and _symbols.readable(name) in text for name in undefined(library))
    (fix,) = only(crtcheck.check(build(DEVICE, "old.o", "-c", old), libtorch=torch), "error cxx11-abi").fixes
    assert fix.text.endswith("-D_GLIBCXX_USE_CXX11_ABI=1")


def test_the_new_abi_is_clean(build, torch, undefined):
    program = build(DEVICE, "program")
    assert not undefined(program)
    assert verdicts(crtcheck.check([program, build(DEVICE, "new.o", "-c")], libtorch=torch)) == []
