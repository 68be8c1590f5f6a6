"""The _ITERATOR_DEBUG_LEVEL of a file, as far as it shows."""

import re

from crtcheck._model.binary import Binary, Literals, Pdb, Unit
from crtcheck._model.facts import Flavor, Level, Runtime

MACROS = "_ITERATOR_DEBUG_LEVEL, _HAS_ITERATOR_DEBUGGING and _SECURE_SCL"
_DEFINE = re.compile(r'[-/]D ?"?(_ITERATOR_DEBUG_LEVEL|_HAS_ITERATOR_DEBUGGING|_SECURE_SCL)(?:[=#](\d))?\b')
# Texts of assertions that exist only at these levels. Their absence proves nothing.
_ASSERTIONS = {
    "ITERATOR LIST CORRUPTED": (2,),
    "map/set iterators incompatible": (2,),
    "list iterators incompatible": (2,),
    "vector iterators incompatible": (1, 2),
}
_FIRST_WITH_TODAYS_STRING = 110


def string_size(machine: str, runtime: Runtime, grown: bool) -> int | None:
    if runtime.generation < _FIRST_WITH_TODAYS_STRING:
        return None
    return (28 if grown else 24) if machine in ("x86", "arm") else (40 if grown else 32)


def default(runtime: Runtime) -> Level:
    return Level((2,) if runtime.flavor is Flavor.DEBUG else (0,), "default", observed=False)


def has_default_layout(seen: Level, runtime: Runtime) -> bool:
    return seen.grows_containers == default(runtime).grows_containers


def of_unit(unit: Unit) -> Level | None:
    value = unit.settings.get("_ITERATOR_DEBUG_LEVEL")
    return Level((int(value),), "directive") if value in ("0", "1", "2") else None


def of_image(binary: Binary, runtime: Runtime, pdb: Pdb | None, has: Literals) -> Level:
    recorded = pdb and _from_pdb(binary.machine, runtime, pdb)
    if recorded and len(recorded.values) == 1:
        return recorded
    asserted = from_assertions(has) if runtime.flavor is Flavor.DEBUG else None
    if recorded:
        return recorded._replace(values=asserted.values) if asserted else recorded
    return asserted or default(runtime)


def from_assertions(has: Literals) -> Level | None:
    for values in ((2,), (1, 2)):
        texts = [text for text, levels in _ASSERTIONS.items() if levels == values]
        # They were UTF-16 up to Visual Studio 2015.
        if has([text.encode(code) for text in texts for code in ("ascii", "utf-16-le")]):
            return Level(values, "assertions")
    return None


def _from_pdb(machine: str, runtime: Runtime, pdb: Pdb) -> Level | None:
    layouts = {grown for grown in (False, True) if string_size(machine, runtime, grown) in pdb.string_sizes}
    usual = default(runtime)
    for source, arguments in pdb.command_lines:
        if defined := _defined_level(arguments, runtime):
            value, flags = defined
            if not layouts or (value > 0) in layouts:
                override = "" if (value,) == usual.values else f"{flags} on the command line for {source}"
                return Level((value,), "PDB", override=override)
    if len(layouts) != 1:  # a PDB keeps the types of earlier builds until it is deleted
        return None
    if layouts == {usual.grows_containers}:
        return Level((1, 2) if usual.grows_containers else (0,), "PDB")
    override = "a #define in the source, or a library's flags" if pdb.command_lines else ""
    return Level((0,) if usual.grows_containers else (1,), "PDB", override=override)


def _defined_level(arguments: str, runtime: Runtime) -> tuple[int, str] | None:
    """The level that these flags give, by the rules of <yvals.h>."""
    defines = {name: int(value or 1) for name, value in _DEFINE.findall(arguments)}
    if not defines:
        return None
    if "_ITERATOR_DEBUG_LEVEL" in defines:
        value = defines["_ITERATOR_DEBUG_LEVEL"]
    elif defines.get("_HAS_ITERATOR_DEBUGGING", runtime.flavor is Flavor.DEBUG):
        value = 2
    else:
        value = defines.get("_SECURE_SCL", 0)
    return value, " ".join(f"/D{name}={number}" for name, number in defines.items())
