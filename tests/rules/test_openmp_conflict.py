from memory import MD, MODULE, dll, exe, judge, torch_cpu
from scene import only


def test_the_fix_names_the_module_and_the_switch():
    files = {
        "app.exe": exe({"torch_cpu.dll": [MODULE], "libomp140.x86_64.dll": ["c"], **MD}),
        "torch_cpu.dll": torch_cpu(imports={"libiomp5md.dll": ["c"]}),
        "libiomp5md.dll": dll(exports=["c"]),
        "libomp140.x86_64.dll": dll(exports=["c"]),
    }
    fix = only(judge(files), "warning openmp-conflict").fixes[0]
    assert fix.text.startswith("build app.exe with /openmp in place of /openmp:llvm")
