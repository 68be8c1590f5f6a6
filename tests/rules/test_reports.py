"""Each rule's full text reports, stored in reports/, so that a change of severity or advice shows in a diff.

After a change that is meant, write them anew with `python -m pytest --store-reports` and read the diff.
"""

from pathlib import Path

import pytest
from scene import DEBUG_APP, DEBUG_TORCH, LINUX, RELEASE_APP, RELEASE_TORCH, ROOT, WINDOWS, Scene

from crtcheck._rules.table import RULES

STORE = Path(__file__).with_name("reports")
SOLUTION = ROOT / "samples/solution"
OBJECTS = WINDOWS / "objects"
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"
DEBUGGER_PATH = (
    rb"<Project><PropertyGroup><LocalDebuggerEnvironment>PATH=debug;%PATH%</LocalDebuggerEnvironment>"
    rb"</PropertyGroup></Project>"
)


def sample(folder, target="."):
    return {f"{target}/{path.name}": path for path in folder.iterdir()}


def torch(target, source=RELEASE_TORCH):
    return {name: path for name, path in sample(source, target).items() if "c10" in name or "torch_cpu" in name}


# For each rule: the command line, the files, and the variables.
CASES = {
    "unreadable-file": [
        ("app.exe", {"app.exe": "app-md.exe", "lib.dll": LFS_POINTER}, {}),
        ("app.exe", {"app.exe": "app-delay.exe", "lib.dll": b""}, {}),
    ],
    "wrong-architecture": [
        ("app.exe", {"app.exe": "app-md.exe", "lib.dll": "lib-x86.dll"}, {}),
        ("app.exe", {"app.exe": "app-delay.exe", "lib.dll": "lib-x86.dll"}, {}),
        ("app.exe", {"app.exe": "app-torch-x86.exe", **torch(".")}, {}),
        ("a.obj b.obj", {"a.obj": OBJECTS / "chess-md.obj", "b.obj": "clang-x86.obj"}, {}),
        ("app --path x", {"app": "app-weak", "x/libleaf.so": "leaf-x86.so"}, {}),
    ],
    "mixed-libtorch": [
        ("out --path lib", {"out/app.exe": RELEASE_APP, "out/c10.dll": DEBUG_TORCH / "c10.dll", **torch("lib")}, {}),
        ("app.exe", {"app.exe": RELEASE_APP, **torch("."), "./c10.dll": "lib-other.dll"}, {}),
    ],
    "crt-mismatch": [
        ("MyChessCpp.exe", sample(WINDOWS / "release-on-debug"), {}),
        ("out --path lib", {"out/app.exe": DEBUG_APP, **torch("out"), **torch("lib", DEBUG_TORCH)}, {}),
        ("app.exe", {"app.exe": "app-torch-mdd.exe", **torch(".")}, {}),
        ("app.exe", {"app.exe": "app-md.exe", "lib.dll": "lib-needing.dll", "impl.dll": "lib-mdd.dll"}, {}),
        ("app.exe", {"app.exe": "app-no-types.exe", "lib.dll": "lib-mdd.dll"}, {}),
        ("app.exe", {"app.exe": "app-md.exe", "lib.dll": "lib-120.dll"}, {}),
        ("x.pyd", {"x.pyd": "extension-mdd.pyd", **torch("torch/lib")}, {}),
        ("a.obj b.lib", {"a.obj": OBJECTS / "chess-mdd-bigobj.obj", "b.lib": OBJECTS / "score-md.lib"}, {}),
        ("a.obj --libtorch lib", {"a.obj": OBJECTS / "chess-mdd-bigobj.obj", **torch("lib")}, {}),
        ("out", {"out/app.exe": DEBUG_APP, **torch("lt/lib")}, {"LIBTORCH": "lt"}),
        (
            "out --libtorch new",
            {"out/app.exe": DEBUG_APP, **torch("new", DEBUG_TORCH), **torch("old")},
            {"PATH": "old"},
        ),
        ("a.obj", {"a.obj": "clang-half-debug.obj"}, {}),
        (
            "MyChessCpp.sln",
            {str(path.relative_to(SOLUTION)): path for path in SOLUTION.rglob("*.*") if path.is_file()},
            {},
        ),
        (
            "out",
            {
                "out/app.exe": DEBUG_APP,
                "app.vcxproj": DEBUGGER_PATH,
                **torch("debug", DEBUG_TORCH),
                **torch("release"),
            },
            {"PATH": "release"},
        ),
    ],
    "iterator-debug-level": [
        ("MyChessCpp.exe", sample(WINDOWS / "level-only"), {}),
        ("a.obj b.lib", {"a.obj": OBJECTS / "chess-mdd-level0.obj", "b.lib": OBJECTS / "score-mdd.lib"}, {}),
    ],
    "cxx11-abi": [
        (
            "chess --libtorch lt",
            {
                "chess": LINUX / "fine/chess",
                "lt/build-version": b"2.5.1+cpu",
                **torch("lt/lib", LINUX / "cxx11-on-pre-cxx11"),
            },
            {},
        ),
        ("a.o --libtorch lib", {"a.o": LINUX / "objects/chess-pre-cxx11.o", **torch("lib", LINUX / "fine")}, {}),
    ],
    "unexported-template": [
        ("extension-float-pointer.so", sample(LINUX / "data-ptr"), {}),
        ("a.obj --libtorch lib", {"a.obj": OBJECTS / "extension-long.obj", **torch("lib")}, {}),
    ],
    "faulty-libtorch": [
        ("where.exe", sample(WINDOWS / "debug-1.12"), {}),
        (
            "app.exe",
            {"app.exe": "app-torch.exe", "torch_cpu.dll": "torch-2.3.0.dll", "mkl_core.1.dll": "lib-no-crt.dll"},
            {},
        ),
    ],
    "missing-library": [
        ("app.exe", {"app.exe": RELEASE_APP}, {}),
        ("app.exe", {"app.exe": "app-md.exe", "lib.dll": "lib-needing.dll"}, {}),
        ("app.exe", {"app.exe": "app-1.12.exe"}, {}),
        ("lib.dll", {"lib.dll": "lib-needing.dll"}, {}),
        ("app.exe", {"app.exe": "app-delay.exe"}, {}),
        ("app.exe", {"app.exe": "app-cuda.exe", **torch(".")}, {}),
        ("app.exe", {"app.exe": "app-torch.exe", "torch_cpu.dll": "torch-2.4.0.dll"}, {}),
        ("x.pyd", {"x.pyd": "extension-md.pyd"}, {}),
        (
            "p/engine.dll --host host.exe",
            {"p/engine.dll": WINDOWS / "plug-in/engine.dll", "host.exe": "app-system.exe", **torch("p")},
            {},
        ),
        ("app.exe --libtorch lib", {"app.exe": RELEASE_APP, **torch("lib")}, {}),
        ("app", {"app": "app-plain"}, {}),
        ("dist --expect standalone", {"dist/app.exe": RELEASE_APP, **torch("lib")}, {"PATH": "lib"}),
    ],
    "outdated-runtime": [
        ("app.exe", {"app.exe": "app-mutex.exe", "msvcp140.dll": "runtime-14.29.dll"}, {}),
        ("app.exe", {"app.exe": "app-mutex.exe", "msvcp140.dll": "runtime-14.38.dll"}, {}),
    ],
    "missing-symbol": [
        ("app.exe", {"app.exe": "app-md.exe", "lib.dll": "lib-other.dll"}, {}),
        ("app.exe", {"app.exe": "app-ordinal.exe", "lib.dll": "lib-other.dll"}, {}),
        ("app.exe", {"app.exe": RELEASE_APP, **torch("."), "./torch_cpu.dll": "torch-1.4.0.dll"}, {}),
        ("app --path x", {"app": "app-versioned", "x/libleaf.so": "leaf_1.so"}, {}),
    ],
    "wrong-toolchain": [("main.o", {"main.o": "mingw-torch.o"}, {})],
    "unlinked-library": [
        ("a.obj lib/c10.lib", {"a.obj": OBJECTS / "chess-md.obj", "lib/c10.lib": "c10.lib", **torch("lib")}, {}),
    ],
    "unusable-path": [("out", {"out/app.exe": RELEASE_APP, **torch("lib")}, {"PATH": '"lib"'})],
    "version-skew": [
        ("app.exe", {"app.exe": "app-1.12.exe", "c10.dll": "c10-1.11.dll", "torch_cpu.dll": "torch-1.11.0.dll"}, {})
    ],
    "debug-runtime": [("app.exe --expect release", {"app.exe": "app-c.exe", "lib.dll": "lib-mdd.dll"}, {})],
    "static-crt": [("MyChessCpp.exe", sample(WINDOWS / "static-runtime"), {})],
    "backend-not-linked": [
        ("app.exe", {"app.exe": "app-torch.exe", "torch_cuda.dll": "torch-cuda.dll", **torch(".")}, {}),
        ("chess", {**sample(LINUX / "fine"), "libtorch_cuda.so": "leaf.so"}, {}),
    ],
    "openmp-conflict": [
        ("app.exe", {"app.exe": "app-two-openmp.exe", "libiomp5md.dll": "lib-md.dll", "libomp.dll": "lib-md.dll"}, {}),
    ],
}


@pytest.mark.parametrize("rule", RULES)
def test_the_reports_are_the_stored_ones(rule, command, tmp_path, request):
    blocks = []
    for index, (line, files, variables) in enumerate(CASES[rule]):
        scene = Scene(tmp_path / str(index)).add(files).set(**variables)
        run = command(*line.split(), scene=scene)
        out = run.out.replace(str(scene.root), "HERE").replace("\\", "/")
        blocks.append(f"$ crtcheck {line}\n{out}[exit status {run.status}]\n")
    text = "\n".join(blocks)
    assert f"[{rule}]" in text
    stored = STORE / f"{rule}.txt"
    if request.config.getoption("--store-reports"):
        stored.write_text(text, encoding="utf-8", newline="\n")
    assert text == stored.read_text(encoding="utf-8")
