"""The configurations of a Visual C++ project."""

import functools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from crtcheck._model import limits
from crtcheck._model.binary import PastLimit
from crtcheck._model.project import Configuration, CopyStep, Project
from crtcheck._model.setting import Piece, Setting
from crtcheck._projects import commands, compiler_flags
from crtcheck._projects.msbuild.elements import Element
from crtcheck._projects.msbuild.evaluation import Evaluation, Metadata
from crtcheck._projects.msbuild.properties import Budget
from crtcheck._projects.msbuild.sheets import Sheets

MACHINES = {"win32": "x86", "x86": "x86", "x64": "x64", "arm64": "arm64", "arm64ec": "x64", "arm": "arm"}
_EXTENSIONS = {"": ".exe", "application": ".exe", "dynamiclibrary": ".dll"}  # the other kinds link nothing
_EVENTS = ("PreBuildEvent", "PreLinkEvent", "CustomBuildStep", "PostBuildEvent")


class Vcxproj:
    def __init__(self, path: Path, solution_folder: Path, sheets: Sheets) -> None:
        self.path = path
        self._solution_folder = solution_folder
        self._sheets = sheets
        self._budget = Budget()
        self._configurations: dict[str, Configuration] = {}

    @functools.cached_property
    def names(self) -> list[str]:
        """Those that it declares, such as Debug|x64. Failing that, those that its conditions compare with."""
        elements = list(_all_elements(self._sheets.root(self.path)))
        names = [element.attributes.get("Include", "") for element in elements if element.tag == "ProjectConfiguration"]
        if not names:
            names = [name for element in elements for name in re.findall(r"==\s*'([^'|$]+\|\w+)'", element.condition)]
        names = [name for name in dict.fromkeys(names) if "|" in name]
        if len(names) > limits.CONFIGURATIONS:
            raise PastLimit(limits.CONFIGURATIONS, "configurations")
        return names

    def project(self, name: str) -> Project:
        return Project(configuration=self.configuration(name), all_configurations=self._all)

    def configuration(self, full_name: str) -> Configuration:
        if full_name not in self._configurations:
            name, _, platform = full_name.partition("|")
            fixed = {"Configuration": name, "Platform": platform, "SolutionDir": f"{self._solution_folder}{os.sep}"}
            evaluation = Evaluation(self.path, fixed, self._sheets, self._budget)
            self._configurations[full_name] = self._read(evaluation, name, platform)
        return self._configurations[full_name]

    def _all(self) -> Sequence[Configuration]:
        return [self.configuration(name) for name in self.names]

    def _read(self, evaluation: Evaluation, name: str, platform: str) -> Configuration:
        properties = evaluation.properties
        compiler = _compiler_settings(evaluation)
        switch = _runtime_switch(compiler, properties["UseDebugLibraries"])
        compiled = compiler_flags.compiled(switch.text, "project", _definitions(compiler))
        extension = _EXTENSIONS.get(properties["ConfigurationType"].text.strip().lower())
        linker = evaluation.definition("Link") if extension else {}
        options = linker.get("additionaloptions", Setting())
        output_folder = self._folder(properties["TargetDir"])
        output_name = properties["TargetName"].text.strip() + (properties["TargetExt"].text.strip() or extension or "")
        label = f"{properties['ProjectName'].text.strip() or self.path.stem} ({name}|{platform})"
        unknown_runtime = switch.unknown or compiled.unknown
        unread = [f"{sheet.what} was not read" for sheet in evaluation.unread_sheets]
        return Configuration(
            project=self.path,
            name=name,
            platform=platform,
            label=label,
            machine=MACHINES.get(platform.lower(), "x64"),
            abi=compiled.abi,
            runtime_place=switch.place,
            macro_place=compiled.macro_place,
            level_place=compiled.level_place,
            output=output_folder / output_name if output_folder else None,
            runs_the_linker=extension is not None,
            libraries=(*_libraries(linker, evaluation), *_in_options(options, r'"?([^\s":]+(?::[^\s"]+)?\.lib)')),
            library_folders=(
                *_list(linker.get("additionallibrarydirectories")),
                *_in_options(options, r'[-/]LIBPATH:"?((?<=")[^"]+|\S+)'),
                *_list(properties["LibraryPath"]),
            ),
            include_folders=(*_list(compiler.get("additionalincludedirectories")), *_list(properties["IncludePath"])),
            copy_steps=tuple(self._copy_steps(evaluation, output_folder)),
            debugger_environment=properties["LocalDebuggerEnvironment"],
            debugger_folder=properties["LocalDebuggerWorkingDirectory"],
            unread_sheets=tuple(evaluation.unread_sheets),
            unknown_runtime=unknown_runtime,
            doubt=unread[0] if unread else unknown_runtime,
        )

    def _copy_steps(self, evaluation: Evaluation, output_folder: Path | None) -> Iterator[CopyStep]:
        """Those that copy to the program's folder, in the order in which they run."""
        for event in _EVENTS:
            if evaluation.properties[f"{event}UseInBuild"].text.strip().lower() == "false":
                continue
            for step, destination in commands.copy_steps(evaluation.definition(event).get("command", Setting())):
                folder = self._folder(destination)
                if folder and folder.suffix.lower() == ".dll":
                    folder = folder.parent
                if not (folder and output_folder) or str(folder).lower() == str(output_folder).lower():
                    yield step

    def _folder(self, setting: Setting) -> Path | None:
        """It need not exist yet. None if it is unknown."""
        if setting.unknown:
            return None
        return Path(os.path.normpath(self.path.parent / setting.unescaped.strip().replace("\\", "/")))


def _all_elements(parent: Element) -> Iterator[Element]:
    for element in parent.children:
        yield element
        if element.children:
            yield from _all_elements(element)


def _compiler_settings(evaluation: Evaluation) -> Metadata:
    """The project's, unless every source file has its own: then the first file's."""
    definition = evaluation.definition("ClCompile")
    own = [metadata for _, metadata in evaluation.items("ClCompile", definition)]
    deciding = ("runtimelibrary", "preprocessordefinitions")
    if own and all(any(metadata.get(key) != definition.get(key) for key in deciding) for metadata in own):
        return own[0]
    return definition


def _runtime_switch(compiler: Metadata, uses_debug_libraries: Setting) -> Setting:
    """/MD or the like, with the place of the setting that decides it."""
    deciding = compiler_flags.switch_in(compiler.get("additionaloptions", Setting()))
    if deciding:
        switch = f"/{deciding.text}"
    elif deciding := compiler.get("runtimelibrary", Setting()).strip():
        switch = compiler_flags.SWITCHES.get(deciding.text.lower(), "")
        if not switch:
            deciding = deciding.doubted(deciding.unknown or f"{deciding.text} is no RuntimeLibrary")
    else:
        deciding = uses_debug_libraries
        switch = "/MDd" if deciding.text.strip().lower() == "true" else "/MD"
    return Setting([Piece(switch or "/MD", deciding.place, unknown=deciding.unknown)])


def _definitions(compiler: Metadata) -> list[Setting]:
    undefined = [name.text for name in _list(compiler.get("undefinepreprocessordefinitions"))]
    definitions = _list(compiler.get("preprocessordefinitions"))
    definitions += compiler_flags.definitions_in(compiler.get("additionaloptions", Setting()))
    return [definition for definition in definitions if definition.text.partition("=")[0] not in undefined]


def _libraries(linker: Metadata, evaluation: Evaluation) -> Iterator[Setting]:
    """People also separate them by blanks, which the linker takes as well."""
    for entry in _list(linker.get("additionaldependencies")):
        if re.search(r"(?i)\.lib\s", entry.text):
            yield from (word.strip('"') for word in entry.split(r"\s"))
        else:
            yield entry
    if linker:
        yield from (included for included, _ in evaluation.items("Library", {}))


def _list(setting: Setting | None) -> list[Setting]:
    """People end the entries of a list with line breaks too."""
    return [entry.strip().strip('"') for entry in (setting or Setting()).split(";\n")]


def _in_options(options: Setting, pattern: str) -> list[Setting]:
    if not options:
        return []
    return [options.part(*match.span(1)) for match in re.finditer(rf"(?i)(?<!\S){pattern}", options.text)]
