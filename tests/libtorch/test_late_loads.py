import pytest
from memory import MD, MODULE, dll, exe, judge, torch_cpu
from scene import only, said, verdicts

PART = dll()


def program_with(name, library, **parts):
    files = {"app.exe": exe({"torch_cpu.dll": [MODULE], **MD}), "torch_cpu.dll": torch_cpu(imports={name: ["c"]})}
    return files | {name: library} | {f"{part}.dll": file for part, file in parts.items()}


def test_nvrtc_needs_the_builtins_that_it_names():
    files = program_with("nvrtc64_120_0.dll", dll(exports=["c"], texts=["nvrtc-builtins64_124.dll"]))
    finding = only(judge(files | {"nvrtc-builtins64_121.dll": PART}), "warning missing-library")
    assert 'NVRTC says "failed to open nvrtc-builtins64_124.dll"' in said(finding)
    assert judge(files | {"nvrtc-builtins64_124.dll": PART}).findings == ()


@pytest.mark.parametrize(("imports", "expected"), [({}, []), ({"zlibwapi.dll": ["c"]}, ["warning missing-library"])])
def test_cudnn_needs_zlibwapi_only_where_a_part_imports_it(imports, expected):
    cudnn = dll(exports=["c"], texts=["zlibwapi.dll"])
    files = program_with("cudnn64_8.dll", cudnn, cudnn_ops_infer64_8=PART, cudnn_cnn_infer64_8=dll(imports))
    assert verdicts(judge(files)) == expected


def test_cudnns_parts_are_one_finding():
    finding = only(judge(program_with("cudnn64_9.dll", dll(exports=["c"]))), "warning missing-library")
    assert "cudnn_graph64_9.dll" in finding.message and "first convolution" in said(finding)


def test_another_products_cudnn_is_left_alone():
    assert judge({"app.exe": exe({"cudnn64_9.dll": ["c"]}), "cudnn64_9.dll": dll(exports=["c"])}).findings == ()
