import pytest
from scene import DEBUG_TORCH, loaded, only, said, verdicts


def test_torch_is_found_in_the_same_site_packages_and_wins_over_a_local_copy(scene):
    scene.add({"site-packages/vision/_C.pyd": "extension-md.pyd"}).add_torch("site-packages/vision", DEBUG_TORCH)
    report = scene.add_torch("site-packages/torch/lib").check("site-packages/vision/_C.pyd")
    assert report.findings == ()
    assert loaded(report, "torch_cpu.dll") == loaded(report, "c10.dll") == "lib"


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_torch_is_found_in_the_active_environment(scene, variable):
    scene.add({"src/x.pyd": "extension-md.pyd"}).add_torch("env/Lib/site-packages/torch/lib")
    assert scene.set(**{variable: "env"}).check("src/x.pyd").findings == ()


def test_any_dll_that_imports_python_is_an_extension(scene):
    scene.add({"src/x.dll": "extension-md.pyd"}).add_torch("pip/torch/lib")
    assert scene.check("src/x.dll", libtorch="pip/torch").findings == ()


def test_path_is_ignored(scene):
    scene.add({"src/x.pyd": "extension-md.pyd"}).add_torch("libtorch").set(PATH=["libtorch"])
    assert "WinError 126" in said(only(scene.check("src/x.pyd"), "warning missing-library"))


def test_a_debug_extension_is_told_to_use_md_and_to_download_nothing(scene):
    scene.add({"x.pyd": "extension-mdd.pyd"}).add_torch("torch/lib")
    (fix,) = only(scene.check("x.pyd"), "error crt-mismatch").fixes
    assert "(/MD)" in fix.text and fix.url is None


def test_an_extension_need_not_link_the_cuda_backend(scene):
    scene.add({"x.pyd": "extension-md.pyd", "torch/lib/torch_cuda.dll": "torch-cuda.dll"}).add_torch("torch/lib")
    assert verdicts(scene.check("x.pyd")) == []


def test_a_library_of_operators_in_site_packages_gets_its_torch_too(scene):
    scene.add({"site-packages/ops/ops.dll": DEBUG_TORCH / "torch_cpu.dll"}).add_torch("site-packages/torch/lib")
    assert verdicts(scene.check("site-packages/ops/ops.dll")) == ["error crt-mismatch"]


def test_an_old_runtime_beside_an_extension_comes_after_torch_has_loaded_its_own(scene):
    scene.add({"x/x.pyd": "extension-md.pyd", "x/msvcp140.dll": "lib-other.dll"}).add_torch("torch/lib")
    report = scene.check("x/x.pyd", libtorch="torch")
    assert (report.findings, [module.found_by for module in report.modules[1:]]) == ((), ["libtorch-option"] * 2)
