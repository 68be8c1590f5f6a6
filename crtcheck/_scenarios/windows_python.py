"""A Python extension on Windows.

Search order: what `import torch` has loaded, its own folder, Python's folders, torch's, --path, System32. Not PATH.
"""

from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import names
from crtcheck._model.binary import Binary
from crtcheck._model.graph import Folder, Module, Origin
from crtcheck._model.scenario import Binding, Route, Scenario
from crtcheck._scenarios import python, words
from crtcheck._scenarios.options import HINTS, Options
from crtcheck._scenarios.windows_system import HABITS, WindowsSystem

_LOADED_FIRST_BY_TORCH = ("vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll")


def scenario(subject: str, root: Binary, options: Options, binaries: Binaries) -> Scenario:
    files = binaries.files
    system = WindowsSystem(root, files)
    torch = python.imported_torch(root, options.libtorch, files)
    beside = files.folder(root.path.parent, Origin.BESIDE, f"beside {root.name}")
    local = [beside, *python.dll_folders(root, torch, files)]
    return Scenario(
        subject=subject,
        inputs=(root,),
        route=_Search(system, local, torch, options).route,
        binding=Binding.BY_IMPORT,
        habits=HABITS,
        words=words.WINDOWS_PYTHON,
        unsearched=HINTS,
        libtorch=torch,
        is_python=True,
        expects_release=options.expects_release,
        unchecked=system.unchecked(),
    )


class _Search:
    def __init__(self, system: WindowsSystem, local: list[Folder], torch: Folder | None, options: Options) -> None:
        self._system = system
        self._local = local
        self._torch = [torch] if torch else []
        self._order = [*local, *self._torch, *options.path, *system.folders[:1]]

    def route(self, name: str, importer: Module) -> Route:
        name = name.lower()
        if self._system.always_supplies(name):
            return Route(supplied=True)
        if self._torch and name in _LOADED_FIRST_BY_TORCH:  # so a copy beside the extension comes too late
            return Route(folders=self._order[1:], supplied=self._system.is_installed(name))
        if self._system.is_installed(name):
            return Route(folders=self._local, supplied=True)
        if names.is_library(name) or importer.is_libtorch:  # a loaded DLL wins
            return Route(folders=[*self._torch, *self._order])
        return Route(folders=self._order)
