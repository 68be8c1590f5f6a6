"""Measures the installed command on Linux: `python tools/benchmark.py`. It prints the tables of docs/performance.md.

Needs clang, lld, llvm, g++ and GNU time, and downloads three PyTorch wheels.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

import wheels
from fixtures import build
from scene import FIXTURES, patched, read

import crtcheck

CRTCHECK = Path(sys.executable).with_name("crtcheck")
FLOOR = "Python floor"
IMPORTS = {"torch_cpu.dll": 90, "c10.dll": 90}  # about what a small training program has
EXTENSION = """
#include <ATen/core/Tensor.h>
extern "C" void* PyInit_x(const at::Tensor& tensor) { return tensor.data_ptr<float*>(); }
"""
LIEF_ALONE = """
import sys, lief
config = lief.ELF.ParserConfig()
config.parse_relocations = config.parse_notes = config.parse_symtab_symbols = False
lief.ELF.parse(sys.argv[1], config)
"""


def compare(title, commands, rounds, against):
    """Each command comes with its exit status. They take turns, so that a slow moment hits them all."""
    seconds, megabytes = {name: [] for name in commands}, {}
    for name, (status, *command) in commands.items():  # this also warms the page cache
        run = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        assert run.returncode == status, (name, run.returncode, run.stderr)
        megabytes[name] = int(run.stderr.split()[-1]) / 1024
    for _ in range(rounds):
        for name, (_, *command) in commands.items():
            start = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            seconds[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(values) for name, values in seconds.items()}
    print(f"\n| {title} | Time | Against {against} | Peak memory |\n| --- | --: | --: | --: |")
    for name, median in medians.items():
        print(f"| {name} | {median * 1000:,.0f} ms | {median / medians[against]:.1f} | {megabytes[name]:.0f} MB |")


def program(folder, lib, *, runtime=build.MD, types=0):
    """It imports names from all over the real export tables."""
    imports = {}
    for dll, count in IMPORTS.items():
        exports = [name for name in read(lib / dll).exports if name.startswith("?")]
        imports[dll] = exports[:: len(exports) // count][:count]
    folder.mkdir()
    build.OUT = build.work = folder
    members = "".join(f"int a_member_with_a_long_name_{index};" for index in range(9))
    source = "".join(f"struct type{n} {{ {members} int m{n}; }} variable{n};\n" for n in range(types))
    build.pe("app.exe", imports | runtime, types=source)
    return folder / "app.exe"


def windows(scratch, rounds, own_program):
    lib = wheels.windows("torch", "2.14.1") / "lib"
    plain, with_pdb = own_program or program(scratch / "plain", lib), program(scratch / "pdb", lib, types=18_000)
    files = [module.path for module in crtcheck.check(plain, path=lib).modules]
    dnnl = wheels.windows("torch", "2.5.1") / "lib/dnnl.lib"
    pdb_size, dnnl_size = (f"{path.stat().st_size / 1e6:.0f} MB" for path in (with_pdb.with_suffix(".pdb"), dnnl))
    commands = {
        FLOOR: [0, sys.executable, "-c", "import click, pefile"],
        "A program that fits": [0, CRTCHECK, plain, "--path", lib],
        f"The same with a PDB of {pdb_size}": [0, CRTCHECK, with_pdb, "--path", lib],
        "A Debug program": [1, CRTCHECK, program(scratch / "debug", lib, runtime=build.MDD), "--path", lib],
        f"dnnl.lib of 2.5.1 ({dnnl_size})": [0, CRTCHECK, dnnl],
        f"llvm-readobj on the same {len(files)} files": [0, "llvm-readobj", "--coff-imports", "--coff-exports", *files],
    }
    compare("Windows LibTorch 2.14.1", commands, rounds, FLOOR)


def linux(scratch, rounds):
    torch = wheels.linux("torch", "2.13.0+cpu")
    extension, library = scratch / "x.so", torch / "lib/libtorch_cpu.so"
    flags = ["-std=c++20", "-shared", "-fPIC", f"-I{torch}/include", f"-L{torch}/lib"]
    flags += [f"-Wl,--no-as-needed,-rpath,{torch}/lib", "-ltorch_cpu", "-lc10"]
    subprocess.run(["g++", "-xc++", "-", "-o", extension, *flags], input=EXTENSION.encode(), check=True)
    commands = {
        "lief alone": [0, sys.executable, "-c", LIEF_ALONE, library],
        "An extension with `data_ptr<float*>`": [1, CRTCHECK, extension, "--libtorch", torch],
        "`ldd -r` on that extension": [0, "ldd", "-r", extension],
    }
    compare(f"libtorch_cpu.so 2.13.0 ({library.stat().st_size / 1e6:.0f} MB)", commands, rounds, "lief alone")


def chain_of_dlls(folder, count):
    shutil.copy(FIXTURES / "app-chain.exe", folder)
    for n in range(count):
        following = (n + 1) % count
        (folder / f"chain{n:05}.dll").write_bytes(patched("lib-chain.dll", b"00000.", b"%05d." % following))
    return [folder / "app-chain.exe"], []


def long_path(folder, count):
    for n in range(count):
        (folder / str(n)).mkdir()
        for file in range(100):
            (folder / str(n) / f"other{file}.dll").touch()
    lib = wheels.windows("torch", "2.14.1") / "lib"
    return [program(folder / "app", lib)], [*(folder / str(n) for n in range(count)), lib]


def many_programs(folder, count):
    lib = wheels.windows("torch", "2.14.1") / "lib"
    first = program(folder / "app", lib)
    return [shutil.copy(first, folder / f"app{n}.exe") for n in range(count)], [lib]


def scale(scratch, rounds):
    """In this process, since the interpreter's start would hide how the work grows."""
    print("\n| Work | Small | Ten times as much | Ratio |\n| --- | --: | --: | --: |")
    for what, lay_out, small in [
        ("DLLs in a graph", chain_of_dlls, 50),
        ("folders on PATH", long_path, 20),
        ("programs on one LibTorch", many_programs, 10),
    ]:
        cases = [lay_out(Path(tempfile.mkdtemp(dir=scratch)), count) for count in (small, 10 * small)]
        seconds, tools = [[], []], os.environ["PATH"]
        for _ in range(rounds):
            for times, (inputs, folders) in zip(seconds, cases, strict=True):
                os.environ["PATH"] = os.pathsep.join(map(str, folders))
                start = time.perf_counter()
                assert crtcheck.check(inputs).exit_status == 0
                times.append(time.perf_counter() - start)
        os.environ["PATH"] = tools
        less, more = (1000 * statistics.median(times) for times in seconds)
        print(f"| {small} and {10 * small} {what} | {less:.0f} ms | {more:.0f} ms | {more / less:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--program", type=Path, help="a Release program of your own, built against LibTorch 2.14.1")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(crtcheck.__file__).parent, quiet=1)  # as pip does, but not for an editable install
    with tempfile.TemporaryDirectory() as temporary:
        windows(Path(temporary), arguments.rounds, arguments.program)
        scale(Path(temporary), arguments.rounds)
        linux(Path(temporary), max(arguments.rounds // 4, 1))
