import pytest
from scene import FIXTURES, WINDOWS, only, verdicts


@pytest.mark.parametrize("libtorch", [None, WINDOWS / "fine"])
def test_mingw_cannot_have_libtorchs_cpp_names(scene, libtorch):
    finding = only(scene.check(FIXTURES / "mingw-torch.o", libtorch=libtorch), "error wrong-toolchain")
    assert finding.fixes[0].text.startswith("build with MSVC or clang-cl")


@pytest.mark.parametrize("name", ["mingw-c.o", "clang-pragma.obj"])
def test_a_c_interface_and_clang_cl_are_quiet(scene, name):
    assert verdicts(scene.check(FIXTURES / name, libtorch=WINDOWS / "fine")) == []
