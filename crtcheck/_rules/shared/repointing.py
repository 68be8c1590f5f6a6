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
from crtcheck._rules.shared.wording import quoted


def repointing(setup: Setup, cure: Cure | None, wrong: Sequence[Use]) -> list[Fix]:
    """How to give the configuration the LibTorch that cures it, in place of the `wrong` ones."""
    use = wrong[0]
    wanted = setup.replacement or (cure.libtorch if cure else None)
    if not wanted:
        return []
    root = _new_root(use, wanted, setup.replacement)
    step, snippet = _cmake_step(setup.configuration, root) if setup.configuration.torch_dir else _edit(setup, use, root)
    steps = ", ".join([*_afterwards(setup, wrong), step])
    if setup.replacement:
        return [Fix(f"use the {wanted.label} in {root}: {steps}", snippet=snippet)]
    fixes = advice.download(wanted, f"unpack its libtorch folder as {root}, {steps}")
    return [replace(fix, snippet=snippet) if fix.url else fix for fix in fixes]


def switching(configuration: Configuration, libtorch: LibTorch | None) -> list[Fix]:
    """The other way out: to keep that LibTorch and change the runtime, unless it would fail then too."""
    if libtorch and faults.fault_of(libtorch) is faults.ABORTS:
        return []
    other = "Release" if configuration.abi.flavor is Flavor.DEBUG else "Debug"
    if configuration.torch_dir and configuration.runtime_place:
        command = f"cmake {quoted(str(configuration.project.parent))} -DCMAKE_BUILD_TYPE={other}"
        return [Fix(f"switch to a {other} build:", snippet=command)]
    return [Fix(f"switch to a configuration with the {other} runtime")]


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
        step = "and add after that element:"
    else:
        condition = place.condition
        step = "and change that element to:"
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


def _cmake_step(configuration: Configuration, root: str) -> tuple[str, str]:
    """CMake remembers each library that it has found, so a new Torch_DIR alone would change nothing."""
    torch_dir = root.replace("\\", "/") + "/share/cmake/Torch"
    forgotten = [f"-U{name}" for name in configuration.cached_with_torch_dir]
    words = ["cmake", quoted(str(configuration.project.parent)), *forgotten, f"-DTorch_DIR={quoted(torch_dir)}"]
    return "and configure again:", " ".join(words)


def _last_name(path: str) -> str:
    return re.split(r"[\\/]", path)[-1]


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
