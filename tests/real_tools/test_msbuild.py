"""The snippets under the real MSBuild. Its C++ targets exist only on Windows, so the projects here only copy."""

import os
import subprocess
import sys
from xml.sax.saxutils import quoteattr

import pytest
from scene import DEBUG_APP, RELEASE_APP, ROOT, patched

pytestmark = pytest.mark.tools
SNIPPETS = ROOT / "samples/integration"
EVENT = (SNIPPETS / "post-build-event.txt").read_text().strip()
URL = "https://download.pytorch.org/libtorch/cpu/libtorch-win-shared-with-deps-debug-2.5.1%2Bcpu.zip"


@pytest.fixture
def msbuild(scene, tool):
    def build(program, *properties, event=None, kind="Application"):
        """The exit status, and the errors and the warnings as the Error List gets them."""
        step = f"<Exec Command={quoteattr(event)} />" if event else ""
        targets = "" if event else f"<Import Project={quoteattr(str(SNIPPETS / 'Directory.Build.targets'))} />"
        project = f"""<Project DefaultTargets="Build">
          <PropertyGroup>
            <ConfigurationType>{kind}</ConfigurationType>
            <TargetPath>$(MSBuildProjectDirectory)/my out/app.exe</TargetPath>
          </PropertyGroup>
          <Target Name="Build">{step}</Target>{targets}
        </Project>"""
        scene.add({"app.proj": project.encode(), "my out/app.exe": program}).add_torch("my out")
        logs = ["-flp1:logfile=errors.log;errorsonly", "-flp2:logfile=warnings.log;warningsonly"]
        quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        command = [tool("dotnet"), "msbuild", "app.proj", "-nodeReuse:false", *logs, *properties]
        status = subprocess.run(command, cwd=scene.root, env=os.environ | quiet).returncode
        return status, *((scene / f"{name}.log").read_text("utf-8-sig").splitlines() for name in ("errors", "warnings"))

    return build


@pytest.mark.parametrize("event", [EVENT, None], ids=["post-build event", "Directory.Build.targets"])
def test_a_mismatch_is_an_error_with_its_url_and_a_clean_build_is_silent(msbuild, event):
    status, errors, warnings = msbuild(DEBUG_APP, event=event)
    assert (status, warnings) == (1, [])
    assert "app.exe : error crt-mismatch: app.exe is a Debug build" in errors[0] and URL in errors[0]
    assert msbuild(RELEASE_APP, event=event) == (0, [], [])


def test_fail_on_never_passes_with_a_warning_under_another_command(msbuild):
    properties = [f"-p:CrtCheckCommand={sys.executable} -m crtcheck", "-p:CrtCheckOptions=--fail-on never"]
    status, errors, (warning,) = msbuild(DEBUG_APP, *properties, kind="DynamicLibrary")
    assert (status, errors) == (0, []) and "warning crt-mismatch" in warning


@pytest.mark.parametrize("kind", ["StaticLibrary", "Utility"])
def test_other_projects_are_left_alone(msbuild, kind):
    assert msbuild(DEBUG_APP, kind=kind) == (0, [], [])


@pytest.mark.parametrize(("name", "warnings"), [("text", 0), ("json", 0), ("sarif", 0), ("msbuild", 1)])
def test_a_name_in_a_file_is_no_build_error(msbuild, name, warnings):
    program = patched("app-placeholders.exe", b"D" * 200, b"x: error C1: y\nerror: z\na:1:2: error: b.dll")
    outcome = msbuild(program, event=f'crtcheck --format {name} --tree --fail-on never "$(TargetPath)"')
    assert (outcome[0], outcome[1], len(outcome[2])) == (0, [], warnings)


def test_a_real_anycpu_assembly_fits_any_machine(scene, tool):
    sdk = next((ROOT / tool("dotnet")).resolve().parent.glob("sdk/*"))
    machines = {
        module.machine for module in scene.check(*sdk.glob("Microsoft.Build*.dll"), *sdk.glob("ref/*.dll")).modules
    }
    assert "any" in machines and "x86" not in machines
