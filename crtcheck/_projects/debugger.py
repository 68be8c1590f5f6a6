"""The PATH that a Visual Studio project gives its debugger. A post-build event does not see it."""

import re
from collections.abc import Iterator
from pathlib import Path

from crtcheck._files.files import Files
from crtcheck._model.abi import Flavor
from crtcheck._model.binary import Binary
from crtcheck._model.graph import Folder, Origin, Unchecked

_PLATFORMS = {"x86": "Win32", "x64": "x64", "arm64": "ARM64"}
_USUAL_CONFIGURATIONS = ("Debug", "Release", "RelWithDebInfo", "MinSizeRel")
_LEVELS_UP = 5
_MOST_PROJECTS = 200


def debugger_folders(
    program: Binary, flavor: Flavor | None, disk: Files
) -> tuple[list[Folder], list[Folder], list[Unchecked]]:
    """Those that the debugger searches before the shell's PATH, and those after it."""
    found = _find_project(program.path, disk)
    if not found:
        return [], [], []
    from crtcheck._projects.msbuild import Properties  # XML is slow to import

    project, solution_folder = found
    files = [file for suffix in ("", ".user") if (file := disk.find(project.parent, project.name + suffix))]
    configuration = _configuration(program, flavor, files, disk)
    properties = Properties(disk)
    properties.define(
        Configuration=configuration,
        Platform=_PLATFORMS.get(program.machine, "x64"),
        PlatformTarget=program.machine,
        ProjectName=project.stem,
        MSBuildProjectName=project.stem,
        MSBuildProjectDirectory=str(project.parent),
        ProjectDir=f"{project.parent}/",
        SolutionDir=f"{solution_folder}/",
        OutDir=f"{program.path.parent}/",
        TargetDir=f"{program.path.parent}/",
    )
    for file in files:
        properties.read(file)

    def folders(entries: list[str], reason: str) -> Iterator[Folder]:
        for entry in filter(str.strip, entries):
            path = None if re.search(r"\$\(|%\w+%", entry) else disk.locate(entry, working)
            if path:
                yield disk.folder(path, Origin.DEBUGGER, f"{reason} for {configuration} in {files[-1].name}")
            else:
                why = "has an unknown macro" if re.search(r"\$\(|%\w+%", entry) else "is no folder on this machine"
                properties.unchecked.append(
                    Unchecked(what=f"the debugger's PATH in {files[-1]}", reason=f"{entry.strip()} {why}")
                )

    working = project.parent
    first = list(folders([properties["LocalDebuggerWorkingDirectory"] or "."], "in the debugger's folder"))
    working = first[0].path if first else working
    lines = re.findall(r"^\s*PATH\s*=(.*)", properties["LocalDebuggerEnvironment"], re.IGNORECASE | re.MULTILINE)
    before: list[str] = []
    after: list[str] = []
    for line in lines:  # real files repeat the line, and leave out the semicolon before %PATH%
        head, *tail = re.split(r"%PATH%", line, flags=re.IGNORECASE)
        before += head.split(";")
        after += ";".join(tail).split(";")
    reason = "on the debugger's PATH"
    return [*first, *folders(before, reason)], list(folders(after, reason)), properties.unchecked


def _find_project(program: Path, disk: Files) -> tuple[Path, Path] | None:
    """The project that builds this program, and its solution's folder."""
    above = program.parents[:_LEVELS_UP]
    solutions = [solution for folder in above for solution in disk.with_suffix(folder, ".sln", ".slnx")]
    listed = (
        disk.locate(entry, solution.parent)
        for solution in solutions[:4]
        for entry in re.findall(r'"([^"\n]+\.vcxproj)"', disk.text_or_nothing(solution))[:_MOST_PROJECTS]
    )
    nearby = [folder for parent in above for folder in (parent, disk.find(parent, program.stem)) if folder]
    unlisted = (path for folder in nearby for path in disk.with_suffix(folder, ".vcxproj", ".vcxproj.user"))
    paths = [*unlisted, *filter(None, listed), *disk.with_suffix(disk.environment.current_folder, ".vcxproj")]
    projects = list(dict.fromkeys(path.with_suffix("") if path.suffix.lower() == ".user" else path for path in paths))
    renamed = re.compile(rf"<(TargetName|ProjectName)\b[^>]*>\s*{re.escape(program.stem)}\s*<", re.IGNORECASE)
    project = next((path for path in projects if path.stem.lower() == program.stem.lower()), None)
    renamers = (path for path in projects[:_MOST_PROJECTS] if renamed.search(disk.text_or_nothing(path)))
    project = project or next(renamers, None)
    if not project:
        return None
    shared = (folder for folder in project.parents if folder in above)
    return project, solutions[0].parent if solutions else next(shared, project.parent)


def _configuration(program: Binary, flavor: Flavor | None, files: list[Path], disk: Files) -> str:
    """The output folder is named after the configuration; failing that, the runtime tells."""
    declared = [name for file in files for name in re.findall(r"==\s*'([^'|<>]+)\|", disk.text_or_nothing(file))]
    by_folder_name = {name.lower(): name for name in (*_USUAL_CONFIGURATIONS, *declared)}
    for folder in program.path.parents[:3]:
        if folder.name.lower() in by_folder_name:
            return by_folder_name[folder.name.lower()]
    return "Debug" if flavor is Flavor.DEBUG else "Release"
