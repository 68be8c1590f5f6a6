"""How to get a newer Visual C++ runtime."""

from crtcheck._abi.runtime_dlls import runtime_dll, visual_studio
from crtcheck._model.abi import Flavor
from crtcheck._model.graph import Module, Origin
from crtcheck._model.report import Fix

URL = "https://learn.microsoft.com/en-us/cpp/windows/latest-supported-vc-redist"


def name(generation: int) -> str:
    """One package serves all versions since Visual Studio 2015."""
    package = "the Visual C++ Redistributable"
    return package if generation == 140 else f"{package} for {visual_studio(generation)}"


def update(library: Module) -> Fix:
    if library.folder.origin is not Origin.SYSTEM:
        old = f"msvcp140*.dll and vcruntime140*.dll in {library.folder.path}"
        text = f"replace {old} with current ones, or delete them so that those of Windows load"
        return Fix(text, URL)
    dll = runtime_dll(library.name)
    if dll and dll.flavor is Flavor.DEBUG:
        return Fix("update Visual Studio, which installs the debug runtime")
    return Fix("install the latest Visual C++ Redistributable", URL)
