"""A Python extension on Linux, or one of LibTorch's own libraries.

Search order: what `import torch` has loaded, then glibc's.
"""

from crtcheck._formats.binaries import Binaries
from crtcheck._model.binary import Binary
from crtcheck._model.graph import Module
from crtcheck._model.scenario import Binding, Route, Scenario
from crtcheck._scenarios import python, words
from crtcheck._scenarios.linux_system import HABITS, GlibcSearch
from crtcheck._scenarios.options import HINTS, Options

_LOADED_BY_PYTHON = ("libc.so.6", "libm.so.6")


def scenario(subject: str, root: Binary, options: Options, binaries: Binaries) -> Scenario:
    torch = python.imported_torch(root, options.libtorch, binaries.files)
    loaded = [torch, *python.nvidia_folders(torch, binaries.files)] if torch else []
    search = GlibcSearch(root, binaries, options.path, loaded)
    is_extension = python.is_extension(root)

    def route(name: str, importer: Module) -> Route:
        if is_extension and name.startswith("libpython"):
            return Route(supplied=True)
        return search.route(name, importer)

    installed = [name for name in _LOADED_BY_PYTHON if any(name in folder.names for folder in search.system_folders)]
    return Scenario(
        subject=subject,
        inputs=(root,),
        route=route,
        binding=Binding.BY_SCOPE,
        habits=HABITS,
        words=words.LINUX,
        unsearched=HINTS if is_extension else options.unsearched(),
        preloads=tuple(installed) if is_extension else (),
        libtorch=torch,
        is_python=is_extension,
        has_unknown_host=not python.is_module(root),
        expects_release=options.expects_release,
        unchecked=search.unchecked(),
    )
