import pytest
from memory import MD, dll, exe, judge, torch_cpu
from scene import only, verdicts


def data_ptr(code):
    return f"??$data_ptr@{code}@TensorBase@at@@QEBAPEA{code}XZ"


@pytest.mark.parametrize(
    ("code", "rule"), [("J", "unexported-template"), ("G", "missing-symbol")], ids=["long", "unsigned short"]
)
def test_an_instance_that_was_linked_once_is_another_versions(code, rule):
    program = exe({"torch_cpu.dll": [data_ptr(code)], **MD})
    report = judge({"app.exe": program, "torch_cpu.dll": torch_cpu(exports=[data_ptr("M")])})
    assert verdicts(report) == [f"error {rule}"]


def test_modules_that_use_the_same_instance_share_a_finding():
    uses = {"torch_cpu.dll": [data_ptr("J")], **MD}
    files = {
        "app.exe": exe({"a.dll": ["f"], **uses}),
        "a.dll": dll(uses, exports=["f"]),
        "torch_cpu.dll": torch_cpu(exports=[data_ptr("M")]),
    }
    assert only(judge(files), "error unexported-template").message.startswith("app.exe and a.dll use ")
    assert verdicts(judge(files, ignore="unexported-template:a.dll")) == ["error unexported-template"]
