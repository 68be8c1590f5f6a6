"""Against the real release LibTorch. No debug build is published as a wheel."""

import pytest
import wheels
from scene import FIXTURES, WINDOWS, only, said, verdicts
from second_opinion import assert_agrees_with_lief

pytestmark = pytest.mark.libtorch
VERSIONS = ["1.12.1", "2.5.1", "2.14.1"]


@pytest.fixture(params=VERSIONS)
def version(request):
    return request.param


@pytest.fixture
def torch(version):
    return wheels.windows("torch", version)


def test_every_dll_is_clean_against_its_own_folder(scene, torch):
    dlls = list((torch / "lib").glob("*.dll"))
    assert len(dlls) >= 9
    for dll in dlls:
        assert verdicts(scene.check(dll)) == [], dll


def test_every_dlls_tables_agree_with_lief(torch):
    for dll in (torch / "lib").glob("*.dll"):
        assert_agrees_with_lief(dll)


def test_pips_folder_and_bare_dlls_tell_the_same(scene, torch, version):
    for dll in (torch / "lib").glob("*.dll"):
        scene.add({dll.name: dll})
    for folder in (torch, scene.root):
        assert {(e.version, e.flavor, e.compute) for e in scene.check(folder).libtorch} == {(version, "release", "cpu")}


def test_a_release_program_fits_and_a_debug_one_gets_a_download_that_works(scene, torch, version):
    assert verdicts(scene.check(FIXTURES / "app-torch.exe", libtorch=torch)) == []
    finding = only(scene.check(FIXTURES / "app-torch-mdd.exe", libtorch=torch), "error crt-mismatch")
    advised = {"1.12.1": "1.13.1", "2.5.1": "2.5.1", "2.14.1": "2.12.0"}[version]
    assert f"deps-debug-{advised}%2Bcpu.zip" in said(finding)


def test_data_ptr_long_does_not_exist(scene, torch):
    assert verdicts(scene.check(WINDOWS / "objects/extension-long.obj", libtorch=torch)) == [
        "error unexported-template"
    ]
    assert verdicts(scene.check(WINDOWS / "objects/extension-int64.obj", libtorch=torch)) == []


def test_a_stale_c10(scene):
    scene.add({"app.exe": "app-torch.exe", "c10.dll": wheels.windows("torch", "1.12.1") / "lib/c10.dll"})
    assert verdicts(scene.check("app.exe", libtorch=wheels.windows("torch", "2.5.1"))) == ["error mixed-libtorch"]


def test_a_debug_object_against_dnnl_lib(scene):
    report = scene.check(WINDOWS / "objects/chess-mdd-bigobj.obj", wheels.windows("torch", "2.5.1") / "lib/dnnl.lib")
    assert "dnnl.lib(" in report.findings[0].message and "debug-2.5.1" in said(report.findings[0])


@pytest.mark.parametrize(("vision", "own", "distant"), [("0.20.1", "2.5.1", "1.12.1"), ("0.29.1", "2.14.1", "2.5.1")])
def test_torchvision_fits_its_own_torch_only(scene, vision, own, distant):
    extensions = sorted(wheels.windows("torchvision", vision).glob("*.pyd"))
    assert verdicts(scene.check(*extensions, libtorch=wheels.windows("torch", own))) == []
    assert set(verdicts(scene.check(*extensions, libtorch=wheels.windows("torch", distant)))) == {
        "error missing-symbol"
    }
