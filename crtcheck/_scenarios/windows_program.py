"""A Windows program, or a DLL whose host is not known.

Search order: its own folder, Windows' folders, the current folder, the user's options, the debugger's PATH, PATH.
"""

from dataclasses import replace

from crtcheck._formats.binaries import Binaries
from crtcheck._model.binary import Binary, Kind
from crtcheck._model.graph import Origin
from crtcheck._model.scenario import HOST_MAY_BRING, Alternative, Binding, Scenario
from crtcheck._scenarios import words
from crtcheck._scenarios.debugging import UNSURE, debugging
from crtcheck._scenarios.options import Options
from crtcheck._scenarios.windows_system import HABITS, StandardSearch, WindowsSystem


def scenario(subject: str, root: Binary, options: Options, binaries: Binaries) -> Scenario:
    files = binaries.files
    system = WindowsSystem(root, files)
    is_program = root.kind is Kind.PROGRAM
    beside = files.folder(root.path.parent, Origin.BESIDE, f"beside {'the program' if is_program else root.name}")
    first = [system.current_folder(), *options.folders]
    path = system.path()
    debugger = debugging(root, path, options, binaries)
    rest = debugger.path
    if options.expects_release:  # users have no debugger
        rest = [replace(folder, is_searched=False) for folder in rest if folder.origin is Origin.DEBUGGER] + path
    route = StandardSearch(root, system, binaries, [beside], [*first, *rest]).route
    is_known = debugger.is_fully_known or options.expects_release
    from_a_shell = Alternative(
        origin=Origin.DEBUGGER,
        route=StandardSearch(root, system, binaries, [beside], [*first, *path]).route,
        circumstance="when started from a shell, and not under the debugger",
    )
    return Scenario(
        subject=subject,
        inputs=(root,),
        route=route,
        binding=Binding.BY_IMPORT,
        habits=HABITS,
        words=words.WINDOWS_PROGRAM if is_program else words.WINDOWS_LIBRARY,
        machine=root.machine,
        search_is_known=is_program and is_known,
        why_unsure=UNSURE if is_program else HOST_MAY_BRING,
        project=debugger.project,
        libtorch=options.libtorch,
        alternatives=(*options.alternatives(route), from_a_shell),
        expects_release=options.expects_release,
        unchecked=(*system.unchecked(), *debugger.unchecked),
    )
