"""A Windows program, or a DLL whose host is not known.

Search order: its own folder, Windows' folders, the current folder, the user's options, the debugger's PATH, PATH.
"""

from crtcheck._abi import inspection
from crtcheck._formats.binaries import Binaries
from crtcheck._model.binary import Binary, Kind
from crtcheck._model.graph import Origin
from crtcheck._model.scenario import Binding, Scenario
from crtcheck._projects import debugger
from crtcheck._scenarios import words
from crtcheck._scenarios.options import Options
from crtcheck._scenarios.windows_system import HABITS, StandardSearch, WindowsSystem


def scenario(subject: str, root: Binary, options: Options, binaries: Binaries) -> Scenario:
    files = binaries.files
    system = WindowsSystem(root, files)
    is_program = root.kind is Kind.PROGRAM
    beside = files.folder(root.path.parent, Origin.BESIDE, f"beside {'the program' if is_program else root.name}")
    flavor = inspection.abi_of(root, binaries, with_pdb=True).flavor
    before, after, unchecked = debugger.debugger_folders(root, flavor, files) if is_program else ([], [], [])
    rest = [system.current_folder(), *options.folders, *before, *system.path(), *after]
    return Scenario(
        subject=subject,
        inputs=(root,),
        route=StandardSearch(root, system, binaries, [beside], rest).route,
        binding=Binding.BY_IMPORT,
        habits=HABITS,
        words=words.WINDOWS_PROGRAM if is_program else words.WINDOWS_LIBRARY,
        search_is_known=is_program,
        unsearched=options.unsearched(),
        libtorch=options.libtorch,
        expects_release=options.expects_release,
        unchecked=(*system.unchecked(), *unchecked),
    )
