"""The fix that gives a configuration another LibTorch, and the lines to paste for it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crtcheck._abi import level
from crtcheck._libtorch import advice, faults
from crtcheck._model.abi import Flavor
from crtcheck._model.libtorch import Cure, LibTorch
from crtcheck._model.project import Configuration, Setup, Use, Way
from crtcheck._model.report import Fix
from crtcheck._model.setting import Place
from crtcheck._rules.shared import cmake_commands


def repointing(setup: Setup, cure: Cure | None, wrong: Sequence[Use]) -> list[Fix]:
    """How to give the configuration the LibTorch that cures it, in place of the `wrong` ones."""
    use = wrong[0]
    wanted = setup.replacement or (cure.libtorch if cure else None)
    if not wanted:
        return []
    root = _new_root(use, wanted, setup.replacement)
    cmake = setup.configuration.cmake
    step, snippet = cmake_commands.repointing(setup.configuration, cmake, root) if cmake else _edit(setup, use, root)
    steps = ", ".join([*_afterwards(setup, wrong), step])
    if setup.replacement:
        return [Fix(f"use the {wanted.label} in {root}, {steps}", snippet=snippet)]
    fixes = advice.download(wanted, f"unpack its libtorch folder as {root}, {steps}")
    return [replace(fix, snippet=snippet) if fix.url else fix for fix in fixes]


def _switching(configuration: Configuration, libtorch: LibTorch | None) -> list[Fix]:
    """The other way out: to keep that LibTorch and change the runtime, unless it would fail then too."""
    if libtorch and faults.fault_of(libtorch) is faults.ABORTS:
        return []
    other = "Release" if configuration.abi.flavor is Flavor.DEBUG else "Debug"
    cmake = configuration.cmake
    if cmake and cmake.has_one_runtime:
        return [Fix(f"set CMAKE_MSVC_RUNTIME_LIBRARY to the {other} runtime")]
    if cmake and cmake.has_several_configurations:
        command = cmake_commands.narrowing(configuration, cmake, other)
        return [Fix(f"build only {other} in this folder:", snippet=command)]
    if cmake and configuration.runtime_place:
        return [Fix(f"switch to a {other} build:", snippet=cmake_commands.switching(configuration, other))]
    return [Fix(f"switch to a configuration with the {other} runtime")]


def ways_out(setup: Setup, cure: Cure | None, wrong: Sequence[Use], libtorch: LibTorch | None) -> list[Fix]:
    """Both, for the `libtorch` of the wrong flavor. A Debug build that is called Release is the likelier mistake."""
    configuration = setup.configuration
    place = configuration.runtime_place
    name = configuration.name.lower()
    is_misnamed = configuration.abi.flavor is Flavor.DEBUG and "release" in name and "debug" not in name
    if is_misnamed and place:
        cause = f"{_line(place)} makes it a Debug build"
        follow_the_name = Fix(
            f"build {configuration.full_name} with /MD and without _DEBUG, as its name suggests: {cause}"
        )
        return [follow_the_name, *repointing(setup, cure, wrong)]
    return repointing(setup, cure, wrong) + _switching(configuration, libtorch)


def _line(place: Place) -> str:
    return f"{place.name} in line {place.line} of {place.file.name}"


def _new_root(use: Use, wanted: LibTorch, replacement: LibTorch | None) -> str:
    """Where the other LibTorch is, or should go: beside the old one."""
    if replacement:
        return str(replacement.folder.parent)
    old = str(use.folder) if use.folder else use.root.shown
    if use.root.has_a_hole:
        old = ""
    old_name = _last_name(old)
    name = f"libtorch-{wanted.flavor}"
    if name == old_name.lower():
        name += f"-{wanted.version or 'new'}"
    return old.removesuffix(old_name) + name


def _afterwards(setup: Setup, wrong: Sequence[Use]) -> list[str]:
    """An overridden level, the other lines that name the wrong one, and the DLLs that would stay."""
    steps = []
    abi, place = setup.configuration.abi, setup.configuration.level_place
    if place and abi.runtime and abi.level and not level.has_default_layout(abi.level, abi.runtime):
        steps.append(f"stop overriding {level.KEY} at {place.file.name}:{place.line}")
    for use in wrong[1:]:
        if use.place and use.place != wrong[0].place:
            what = f"the {use.step.program} step" if use.step else use.place.name
            steps.append(f"point {what} at {use.place.file.name}:{use.place.line} there too")
    copy = setup.first(Way.COPIES)
    output = setup.configuration.output
    if copy and copy.step and copy.step.keeps_newer_files and output:
        steps.append(f"delete the DLLs in {output.parent} ({copy.step.program} keeps newer files)")
    if not copy and (setup.has_dlls_beside or not setup.first(Way.DEBUGS)):  # or PATH would bring the old ones
        steps.append("copy its DLLs beside the program")
    return steps


def _edit(setup: Setup, use: Use, root: str) -> tuple[str, str | None]:
    """The last step of the fix, and the line that it ends with."""
    place = use.place
    raw = _with_new_root(use, root)
    if not (place and raw):
        return "and point that setting at it", None
    sharing = setup.shared_with.get(use)
    if sharing and sharing.is_one_line:
        name = re.sub(r"[%'$@;]", lambda match: f"%{ord(match[0]):02X}", setup.configuration.name)
        own = f"'$(Configuration)'=='{name}'"
        condition = f"({place.condition}) And {own}" if place.condition else own
        step = f"and add after {_line(place)}:"
    else:
        condition = place.condition
        step = f"and change {_line(place)} to:"
    attribute = f' Condition="{_escaped(condition).replace(chr(34), "&quot;")}"' if condition else ""
    return step, f"<{place.name}{attribute}>{_escaped(raw)}</{place.name}>"


def _with_new_root(use: Use, root: str) -> str | None:
    """The text of the element that gives the root's last name, with the new one in its place."""
    piece = next((piece for piece in reversed(use.root) if piece.place), None)
    if not (piece and piece.place):
        return None
    old_name = _last_name(use.root.shown)
    is_beside = not use.folder or Path(root).parent == use.folder.parent
    if piece.raw and piece.raw in piece.place.raw:  # a variable or a function gives the whole path
        return None if piece.unknown else piece.place.raw.replace(piece.raw, root)
    if not (is_beside and old_name and piece.text.endswith(old_name) and piece.text in piece.place.raw):
        return None
    new_text = piece.text.removesuffix(old_name) + _last_name(root)
    return re.sub(re.escape(piece.text) + r"(?![\w.+-])", lambda _: new_text, piece.place.raw)


def _last_name(path: str) -> str:
    return re.split(r"[\\/]", path)[-1]


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
