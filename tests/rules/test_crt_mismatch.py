from memory import ADD, GREET, HERE, MD, MDD, MODULE, THREADS, dll, exe, judge, torch_cpu
from scene import only, verdicts


def test_with_libtorch_it_is_an_error_though_no_container_shows():
    report = judge({"app.exe": exe({"torch_cpu.dll": [THREADS], **MDD}), "torch_cpu.dll": torch_cpu()})
    assert only(report, "error crt-mismatch").fixes[0].url.endswith("deps-debug-2.5.1%2Bcpu.zip")


def test_with_another_library_it_is_an_error_only_if_a_container_shows():
    library = dll(MD, exports=[ADD, GREET])
    assert verdicts(judge({"app.exe": exe({"a.dll": [ADD], **MDD}), "a.dll": library})) == ["warning crt-mismatch"]
    assert verdicts(judge({"app.exe": exe({"a.dll": [GREET], **MDD}), "a.dll": library})) == ["error crt-mismatch"]


def test_a_runtime_that_is_only_assumed_gives_a_warning():
    both = {"MSVCP140D.dll": ["_Mtx_lock", "_Mtx_unlock"], **MD}
    report = judge({"app.exe": exe({"torch_cpu.dll": [MODULE], **both}), "torch_cpu.dll": torch_cpu()})
    assert verdicts(report) == ["warning crt-mismatch"]


def test_when_a_shell_gets_the_wrong_flavor_the_fix_names_the_debuggers_folder():
    setting = "<LocalDebuggerEnvironment>PATH=right;%PATH%</LocalDebuggerEnvironment>"
    files = {
        "out/app.exe": exe({"a.dll": [GREET], **MDD}),
        "app.vcxproj": f"<Project><PropertyGroup>{setting}</PropertyGroup></Project>".encode(),
        "right/a.dll": dll(MDD, exports=[GREET]),
        "wrong/a.dll": dll(MD, exports=[GREET]),
    }
    fix = only(judge(files, variables={"PATH": "wrong"}), "warning crt-mismatch").fixes[0]
    assert f"from {HERE / 'right'} beside the program" in fix.text


def test_the_libraries_of_one_folder_share_a_finding_and_programs_do_not():
    faulty = {"mid.dll": dll({"leaf.dll": [GREET], **MD}, exports=["c"]), "leaf.dll": dll(MDD, exports=[GREET])}
    libraries = {name: dll({"mid.dll": ["c"], **MD}) for name in ("a.dll", "b.dll")}
    programs = {name: exe({"mid.dll": ["c"], **MD}) for name in ("a.exe", "b.exe")}
    assert verdicts(judge(faulty | libraries, ".")) == ["error crt-mismatch"]
    assert verdicts(judge(faulty | programs, ".")) == ["error crt-mismatch"] * 2
