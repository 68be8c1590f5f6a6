"""How a project's configuration meets LibTorch, and the other libraries that show their runtime."""

from collections.abc import Iterator
from pathlib import Path

from crtcheck._abi import inspection
from crtcheck._facts import twins
from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import identity, layouts, uses
from crtcheck._model.binary import Binary, System, Unreadable
from crtcheck._model.graph import Unchecked
from crtcheck._model.libtorch import LibTorch
from crtcheck._model.project import Configuration, OtherLibrary, Project, Setup, Sharing, Use, Way
from crtcheck._model.setting import Setting

_MOST_NEIGHBOURS = 20


def setup_of(project: Project, binaries: Binaries, *, with_other_libraries: bool) -> Setup:
    configuration = project.configuration
    found = uses.uses_of(configuration, binaries)
    flavor = configuration.abi.flavor
    suspects = [use for use in found if not (use.libtorch and use.libtorch.flavor is flavor)]
    others = _other_libraries(configuration, found[0], binaries) if found and with_other_libraries else ()
    return Setup(
        configuration=configuration,
        uses=tuple(found),
        shared_with=_shared(project, suspects, binaries) if suspects else {},
        replacement=_replacement(configuration, found, suspects, binaries) if suspects else None,
        flawed_folder=uses.flawed_folder(configuration, binaries),
        other_libraries=tuple(others),
    )


def unchecked(setup: Setup) -> Iterator[Unchecked]:
    """What keeps an unbuilt configuration from being judged."""
    configuration = setup.configuration
    yield from configuration.unread_sheets
    what = f"the LibTorch of {configuration.label}"
    linked = setup.first(Way.LINKS)
    unknown = next(filter(None, (entry.unknown for entry in configuration.libraries)), "")
    if linked and configuration.unknown_runtime:
        yield Unchecked(what=f"the runtime of {configuration.label}", reason=configuration.unknown_runtime)
    if linked and linked.doubt:
        yield Unchecked(what=what, reason=f"{linked.root.shown}: {linked.doubt}")
    elif linked:
        for use in setup.uses:
            if use.doubt and use.way is not Way.INCLUDES:
                yield Unchecked(what=f"the DLLs of {configuration.label}", reason=f"{use.root.shown}: {use.doubt}")
    elif any(map(uses.names_libtorch, configuration.libraries)):
        reasons = (folder.unknown for folder in configuration.library_folders)
        yield Unchecked(what=what, reason=next(filter(None, reasons), "none of its library folders has one"))
    elif configuration.torch_dir.text:
        yield Unchecked(what=what, reason="CMake did not find it: pass -DTorch_DIR=")
    elif unknown:
        yield Unchecked(what=f"the libraries of {configuration.label}", reason=unknown)


def _shared(project: Project, own: list[Use], binaries: Binaries) -> dict[Use, Sharing]:
    configuration = project.configuration
    shared: dict[Use, Sharing] = {}
    try:
        siblings = project.all_configurations()
    except Unreadable:
        return shared
    for other in siblings:
        if other.platform != configuration.platform or other.abi.flavor is configuration.abi.flavor:
            continue
        for theirs in uses.uses_of(other, binaries):
            for use in own:
                if use.way is theirs.way and use.root.shown.lower() == theirs.root.shown.lower():
                    shared.setdefault(use, Sharing(name=other.full_name, is_one_line=theirs.place == use.place))
    return shared


def _replacement(
    configuration: Configuration, found: list[Use], suspects: list[Use], binaries: Binaries
) -> LibTorch | None:
    """One that the configuration uses in another way, or that lies beside the wrong one and has its version."""
    wrong = next((use for use in suspects if use.way is not Way.INCLUDES), None)
    if not (wrong and wrong.folder and wrong.libtorch):
        return None
    candidates = [use.libtorch for use in found if use.folder]
    for path in binaries.files.matching(wrong.folder.parent, "*torch*")[:_MOST_NEIGHBOURS]:
        if libraries := layouts.library_folder(path, binaries.files, System.WINDOWS):
            candidates.append(identity.in_folder(libraries, System.WINDOWS, binaries))
    linked = found[0].libtorch
    wanted = (configuration.abi.flavor, configuration.machine, linked.version if linked else None)
    return next((each for each in candidates if each and (each.flavor, each.machine, each.version) == wanted), None)


def _other_libraries(configuration: Configuration, linked: Use, binaries: Binaries) -> Iterator[OtherLibrary]:
    """LibTorch's own are left out: they have its flavor, and dnnl.lib has 650 MB."""
    for entry in configuration.libraries:
        path = None if entry.unknown or uses.names_libtorch(entry) else _find(entry, configuration, binaries)
        if not path or (linked.folder and path.is_relative_to(linked.folder) and "torch" in linked.folder.name.lower()):
            continue
        library = binaries.read_if_whole(path)
        judged = _dll_of(library, binaries) if library and library.imports else library
        runtime = inspection.abi_of(judged, binaries, with_pdb=False).runtime if judged else None
        if not (judged and runtime and runtime.is_visual_cpp and _passes_cpp(judged)):
            continue
        wanted = configuration.abi.runtime
        twin = twins.twin_of(judged, wanted, (), binaries) if wanted and wanted.flavor is not runtime.flavor else None
        yield OtherLibrary(path=path, runtime=runtime, place=entry.place, is_static=not judged.is_image, twin=twin)


def _find(entry: Setting, configuration: Configuration, binaries: Binaries) -> Path | None:
    files = binaries.files
    base = configuration.project.parent
    name = entry.unescaped
    if "/" in name or "\\" in name:
        return files.locate(name, base)
    folders = (files.locate(folder.unescaped, base) for folder in configuration.library_folders if not folder.unknown)
    return next(filter(None, (files.find(folder, name) for folder in folders if folder)), None)


def _dll_of(import_library: Binary, binaries: Binaries) -> Binary | None:
    folder, name = import_library.path.parent, import_library.imports[0].library
    return binaries.read_if_whole(binaries.files.find(folder, name) or binaries.files.find(folder, "..", "bin", name))


def _passes_cpp(library: Binary) -> bool:
    if library.is_image:
        return any(library.exports.containing("?"))
    return any("RuntimeLibrary" in unit.settings for unit in library.units)
