"""The names of Visual C++'s runtime DLLs."""

import re
from typing import NamedTuple

from crtcheck._model.facts import Flavor

# The "d" of a debug DLL has three positions: msvcp140d, msvcp140_1d and msvcp140d_atomic_wait.
_NAME = re.compile(
    r"(?P<family>msvc[mpr]|vcruntime|concrt|vcomp|vcamp|vccorlib|mfcm?|atl|libomp)(?P<generation>70|71|[89]0|1[0124]0)"
    r"u?(?P<early>d)?(?:_1|_2|_threads|_atomic_wait|_codecvt_ids)?(?P<late>d)?(?:_app|\.x86_64|\.aarch64|\.i386)?\.dll"
)
_VISUAL_STUDIOS = {70: "2002", 71: "2003", 80: "2005", 90: "2008", 100: "2010", 110: "2012", 120: "2013"}


class RuntimeDll(NamedTuple):
    family: str
    generation: int
    flavor: Flavor


def runtime_dll(name: str) -> RuntimeDll | None:
    name = name.lower()
    if name == "ucrtbase.dll" or name.startswith("api-ms-win-crt-"):
        return RuntimeDll("ucrt", 140, Flavor.RELEASE)
    if name == "ucrtbased.dll":
        return RuntimeDll("ucrt", 140, Flavor.DEBUG)
    if match := _NAME.fullmatch(name):
        flavor = Flavor.DEBUG if match["early"] or match["late"] else Flavor.RELEASE
        return RuntimeDll(match["family"], int(match["generation"]), flavor)
    return None


def visual_studio(generation: int) -> str:
    return f"Visual Studio {_VISUAL_STUDIOS.get(generation, '2015 or later')}"
