import pytest
from memory import exe, judge
from scene import only


@pytest.mark.parametrize(("delay", "severity"), [([], "error"), (["a.dll"], "warning")])
def test_a_broken_delay_loaded_dll_does_not_stop_the_start(delay, severity):
    report = judge({"app.exe": exe({"a.dll": ["c"]}, delay=delay), "a.dll": b""})
    assert only(report, f"{severity} unreadable-file").fixes[0].text.startswith("copy, unpack or download")
