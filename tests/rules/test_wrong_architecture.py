import pytest
from memory import dll, exe, judge
from scene import only


@pytest.mark.parametrize(("delay", "severity"), [([], "error"), (["a.dll"], "warning")])
def test_a_delay_loaded_dll_of_another_machine_does_not_stop_the_start(delay, severity):
    report = judge({"app.exe": exe({"a.dll": ["c"]}, delay=delay), "a.dll": dll(exports=["c"], machine="x86")})
    assert only(report, f"{severity} wrong-architecture").fixes[0].text == "get or build a.dll for x64"
