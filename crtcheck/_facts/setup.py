"""How a project's configuration meets LibTorch."""

from collections.abc import Sequence

from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import identity, layouts, uses
from crtcheck._model.abi import Flavor
from crtcheck._model.binary import System, Unreadable
from crtcheck._model.libtorch import LibTorch
from crtcheck._model.project import Configuration, Project, Setup, Sharing, Use, Way

_MOST_NEIGHBOURS = 20


def setup_of(project: Project, binaries: Binaries) -> Setup:
    configuration = project.configuration
    found = uses.uses_of(configuration, binaries)
    flavor = configuration.abi.flavor
    suspects = [use for use in found if not (use.libtorch and use.libtorch.flavor is flavor)]
    shared_with = _shared(project, suspects, binaries) if suspects else {}
    return Setup(
        configuration=configuration,
        uses=tuple(found),
        shared_with=shared_with,
        wrong_flavor=_of_wrong_flavor(found, flavor, shared_with) if flavor else (),
        is_for_another_machine=bool(found) and _is_for_another_machine(configuration, found[0].libtorch),
        replacement=_replacement(configuration, found, suspects, binaries) if suspects else None,
        flawed_folder=uses.flawed_folder(configuration, binaries),
        has_dlls_beside=bool(suspects) and _has_dlls_beside(configuration, binaries),
        unnamed=None if found else _unnamed(project, binaries),
    )


def _has_dlls_beside(configuration: Configuration, binaries: Binaries) -> bool:
    output = configuration.output
    folder = binaries.files.locate(str(output.parent), configuration.project.parent) if output else None
    return folder is not None and layouts.holds_libraries(folder, binaries.files)


def _unnamed(project: Project, binaries: Binaries) -> Use | None:
    """If another configuration names LibTorch's libraries, this one is taken to go without them on purpose."""
    configuration = project.configuration
    use = uses.in_library_folders(configuration, binaries) if configuration.runs_the_linker else None
    if not use or (use.libtorch and use.libtorch.flavor is configuration.abi.flavor):
        return None
    for other in _siblings(project):
        if any(map(uses.names_libtorch, other.libraries)):
            return None
    return use


def _siblings(project: Project) -> Sequence[Configuration]:
    try:
        return project.all_configurations()
    except Unreadable:
        return ()


def _is_for_another_machine(configuration: Configuration, libtorch: LibTorch | None) -> bool:
    if configuration.system is not System.WINDOWS:  # CMake's cache does not tell there
        return False
    return configuration.machine == "x86" or (libtorch is not None and libtorch.machine != configuration.machine)


def _of_wrong_flavor(found: list[Use], flavor: Flavor, shared_with: dict[Use, Sharing]) -> tuple[Use, ...]:
    """DLLs beside the program win over the debugger's."""
    has_copy_step = any(use.way is Way.COPIES for use in found)
    wrong = []
    for use in found:
        if use.way is Way.INCLUDES or (use.way is Way.DEBUGS and has_copy_step):
            continue
        known = use.libtorch.flavor if use.libtorch else None
        # Of two configurations that share a folder of unknown flavor, Debug is the one that is usually wrong.
        if known not in (None, flavor) or (known is None and use in shared_with and flavor is Flavor.DEBUG):
            wrong.append(use)
    return tuple(wrong)


def _shared(project: Project, own: list[Use], binaries: Binaries) -> dict[Use, Sharing]:
    configuration = project.configuration
    shared: dict[Use, Sharing] = {}
    for other in _siblings(project):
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
