import pytest
from memory import dll, exe, judge
from scene import verdicts

OLD_RUNTIME = dll(exports=["_Mtx_lock"], file_version=(14, 29))


@pytest.mark.parametrize(
    ("toolset", "expected"),
    [((14, 40), ["error outdated-runtime"]), ((14, 39), ["warning outdated-runtime"]), ((14, 29), [])],
)
def test_only_a_toolset_with_the_constexpr_mutex_crashes(toolset, expected):
    program = exe({"MSVCP140.dll": ["_Mtx_lock"]}, linker=toolset)
    assert verdicts(judge({"app.exe": program, "msvcp140.dll": OLD_RUNTIME})) == expected


@pytest.mark.parametrize(
    ("symbols", "expected"), [(["_Mtx_lock"], ["warning outdated-runtime"]), (["_Mtx_lock", "_Mtx_init_in_situ"], [])]
)
def test_under_lld_the_imports_alone_give_a_warning(symbols, expected):
    runtime = dll(exports=symbols, file_version=(14, 29))
    assert (
        verdicts(judge({"app.exe": exe({"MSVCP140.dll": symbols}, linker=(14, 0)), "msvcp140.dll": runtime}))
        == expected
    )
