"""A Python extension on Windows, or a DLL that ctypes loads.

Search order: what `import torch` has loaded, its own folder, Python's folders, torch's, --path, System32. Not PATH.
A delay-loaded DLL is the reverse: it is looked for beside python.exe, in Windows' folders and on PATH.
"""

from dataclasses import replace

from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import names
from crtcheck._model.binary import Binary
from crtcheck._model.graph import Folder, Module, Origin
from crtcheck._model.scenario import Binding, Route, Scenario
from crtcheck._scenarios import python, words
from crtcheck._scenarios.options import Options
from crtcheck._scenarios.windows_system import HABITS, WindowsSystem

_LOADED_FIRST_BY_TORCH = ("vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll")
_PATH_IS_IGNORED = "Python ignores PATH, so it may well get another copy."


def scenario(subject: str, root: Binary, options: Options, binaries: Binaries) -> Scenario:
    system = WindowsSystem(root, binaries.files)
    torch = python.imported_torch(root, options, binaries.files)
    is_extension = python.is_extension(root)
    return Scenario(
        subject=subject,
        inputs=(root,),
        route=_Search(root, system, torch, options, binaries).route,
        binding=Binding.BY_IMPORT,
        habits=HABITS,
        words=words.WINDOWS_PYTHON,
        machine=root.machine,
        libtorch=torch,
        is_python=is_extension,
        expects_release=options.expects_release,
        unchecked=system.unchecked(),
    )


class _Search:
    def __init__(
        self, root: Binary, system: WindowsSystem, torch: Folder | None, options: Options, binaries: Binaries
    ) -> None:
        files = binaries.files
        beside = files.folder(root.path.parent, Origin.BESIDE, f"beside {root.name}")
        interpreter = python.interpreter_folders(root, torch, options, files)
        torchs = [torch] if torch else []
        path = system.path()
        self._system = system
        self._loaded = torchs if python.is_extension(root) else []  # with ctypes, nothing says that torch is imported
        self._local = [beside, *interpreter, *python.added_folders(root, torch, options, files)]
        self._order = [*self._local, *torchs, *options.path, *system.folders[:1]]
        self._ignored = [replace(folder, is_searched=False, doubt=_PATH_IS_IGNORED, flaw="") for folder in path]
        self._when_delayed = [*interpreter, *system.folders, system.current_folder(), *options.path, *path]
        self._when_delayed += [replace(folder, is_searched=False) for folder in self._local]

    def route(self, name: str, importer: Module, delayed: bool) -> Route:
        name = name.lower()
        if self._system.always_supplies(name):
            return Route(supplied=True)
        if self._loaded and name in _LOADED_FIRST_BY_TORCH:  # so a copy beside the extension comes too late
            return Route(folders=self._order[1:], supplied=self._system.is_installed(name))
        if self._system.is_installed(name):
            return Route(folders=self._local, supplied=True)
        if names.is_library(name) or importer.is_libtorch:  # a loaded DLL wins
            return Route(folders=[*self._loaded, *self._order, *self._ignored])
        if delayed:
            return Route(folders=[*self._loaded, *self._when_delayed])
        return Route(folders=[*self._order, *self._ignored])
