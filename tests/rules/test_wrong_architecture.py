import pytest
from memory import dll, exe, judge
from scene import FIXTURES, only


@pytest.mark.parametrize(("delay", "severity"), [([], "error"), (["a.dll"], "warning")])
def test_a_delay_loaded_dll_of_another_machine_does_not_stop_the_start(delay, severity):
    report = judge({"app.exe": exe({"a.dll": ["c"]}, delay=delay), "a.dll": dll(exports=["c"], machine="x86")})
    assert only(report, f"{severity} wrong-architecture").fixes[0].text == "get or build a.dll for x64"


def test_an_x86_object_that_calls_libtorch_is_told_to_build_for_x64(scene):
    scene.add_torch("lib")
    finding = only(scene.check(FIXTURES / "clang-operator-x86.obj", libtorch="lib"), "error wrong-architecture")
    assert finding.fixes[0].text.endswith("for x64: there is no 32-bit LibTorch")
    assert scene.check(FIXTURES / "clang-x86.obj", libtorch="lib").findings == ()
