"""The command: its options, its outputs and its exit status."""

import gc
import sys
from pathlib import Path
from typing import NoReturn

import click

from crtcheck import _check, _console
from crtcheck._files.disk import write_text
from crtcheck._files.environment import read_environment
from crtcheck._files.files import Files
from crtcheck._formats.binaries import Binaries
from crtcheck._inputs.request import FAIL_ON, Request
from crtcheck._model.report import Report, UsageError
from crtcheck._rules.table import rule_named
from crtcheck._version import __version__

_FORMATS = ("text", "json", "msbuild", "github", "sarif")
_EXAMPLES = """\b
  crtcheck MyChessCpp.exe
  crtcheck MyChessCpp.exe --libtorch C:\\libtorch
  crtcheck C:\\libtorch              (which LibTorch is this?)
Exit status: 0 passed, 1 findings, 2 bad usage or unreadable input."""


@click.command(epilog=_EXAMPLES, add_help_option=False)
@click.argument("paths", nargs=-1, metavar="PATH...")
@click.option("--libtorch", metavar="DIR", help="The LibTorch to run with.")
@click.option("--path", "folders", metavar="DIR", multiple=True, help="Search DIR before PATH; repeatable.")
@click.option("--host", metavar="PROGRAM", help="What loads the libraries: a program, or python.")
@click.option("--configuration", metavar="NAME", help="Only this one, as in Debug or Debug|x64.")
@click.option(
    "--expect", type=click.Choice(["release"], case_sensitive=False), metavar="release", help="Allow no debug runtime."
)
@click.option(
    "--format",
    "stdout_format",
    type=click.Choice(_FORMATS),
    default="text",
    metavar="FORMAT",
    help="text, json, msbuild, github or sarif.",
)
@click.option(
    "--report", "reports", metavar="FORMAT=FILE", multiple=True, help="Also write FORMAT to FILE; repeatable."
)
@click.option(
    "--fail-on",
    type=click.Choice(FAIL_ON),
    default="error",
    metavar="LEVEL",
    help="error (default), warning or never.",
)
@click.option("--ignore", metavar="RULE[:GLOB]", multiple=True, help="Drop a rule's findings; repeatable.")
@click.option("--tree", is_flag=True, help="List each module, and how it was found.")
@click.option("--explain", metavar="RULE", help="Describe a rule.")
@click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    metavar="WHEN",
    help="auto (default), always or never.",
)
@click.version_option(__version__, message="crtcheck %(version)s", help="Show the version.")
@click.help_option("-h", "--help", help="Show this help.")
def _command(
    paths: tuple[str, ...],
    libtorch: str | None,
    folders: tuple[str, ...],
    host: str | None,
    configuration: str | None,
    expect: str | None,
    stdout_format: str,
    reports: tuple[str, ...],
    fail_on: str,
    ignore: tuple[str, ...],
    tree: bool,
    explain: str | None,
    color: str,
) -> int:
    """Check that programs, libraries or objects fit their LibTorch."""
    _console.prepare(stdout_format)
    if explain is not None:
        from crtcheck._render.explain import explain as describe

        sys.stdout.write(describe(rule_named(explain)))
        return 0
    environment = read_environment()
    files = Files(environment)
    _refuse_mangled(files, *paths, libtorch or "", host or "", *folders, *reports)
    outputs = [_report_file(report, files) for report in reports]
    request = Request(
        paths=paths,
        libtorch=libtorch,
        path=folders,
        host=host,
        configuration=configuration,
        expect=expect,
        fail_on=fail_on,
        ignore=ignore,
    )
    progress = _console.Progress()
    try:
        report = _check.run(request, Binaries(files, progress.reading))
    finally:
        progress.clear()
    for entry in report.not_checked:
        if entry.bad_input:
            _console.complain(f"{entry.what} {entry.reason}")
    use_color = stdout_format == "text" and _console.use_color(color, environment.variables)
    sys.stdout.write(_render(stdout_format, report, files, tree, use_color, _console.width()))
    sys.stdout.flush()
    for name, file in outputs:
        _write(file, _render(name, report, files, tree))
    if stdout_format == "github" and (summary_file := environment.variables.get("GITHUB_STEP_SUMMARY")):
        from crtcheck._render import github

        _write(Path(summary_file), github.job_summary(report), append=True)
    return report.exit_status


def main() -> NoReturn:
    gc.freeze()  # the collector would walk all imported modules, in the run and again at exit
    sys.exit(run())


def run() -> int:
    # click's own report of a usage error has several lines, and one that MSBuild takes for a diagnostic.
    _console.prepare("text")
    try:
        return int(_command.main(prog_name="crtcheck", standalone_mode=False))
    except (click.ClickException, UsageError, OSError) as error:
        _console.complain(error.format_message() if isinstance(error, click.ClickException) else str(error))
        return 2
    except click.Abort:
        return 130


def _refuse_mangled(files: Files, *arguments: str) -> None:
    for argument in arguments:
        if '"' in argument and not files.exists(files.absolute(argument)):  # no Windows path has one
            raise UsageError(
                f"a trailing backslash has escaped the closing quote in {argument} - "
                'write "$(TargetPath)", or "$(OutDir)." with a dot'
            )


def _report_file(option: str, files: Files) -> tuple[str, Path]:
    name, _, file = option.partition("=")
    if name not in _FORMATS or not file:
        raise UsageError(f"--report takes FORMAT=FILE with one of {', '.join(_FORMATS)}, not {option}")
    if Binaries(files).guess_kind(files.absolute(file)) or file.lower().endswith((".exe", ".dll", ".pdb")):
        raise UsageError(f"--report would overwrite the binary {file}")
    return name, Path(file)


def _write(file: Path, text: str, *, append: bool = False) -> None:
    try:
        write_text(file, text, append=append)
    except OSError as error:
        raise UsageError(f"{file} cannot be written ({error.strerror})") from None


def _render(name: str, report: Report, files: Files, tree: bool, color: bool = False, width: int | None = None) -> str:
    match name:
        case "json":
            from crtcheck._render import json_report

            return json_report.render(report)
        case "msbuild":
            from crtcheck._render import msbuild

            return msbuild.render(report)
        case "github":
            from crtcheck._render import github

            return github.render(report)
        case "sarif":
            from crtcheck._render import sarif

            return sarif.render(report, current_folder=files.environment.current_folder, repository=_repository(files))
    from crtcheck._render import text

    return text.render(report, color=color, width=width, tree=tree)


def _repository(files: Files) -> Path:
    if workspace := files.environment.variables.get("GITHUB_WORKSPACE"):
        return Path(workspace)
    here = files.environment.current_folder
    for folder in (here, *here.parents):
        if files.exists(folder / ".git"):
            return folder
    return here
