"""What a project says about one of its configurations, and how that meets LibTorch."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from pathlib import Path

from crtcheck._model.abi import Abi, Runtime
from crtcheck._model.binary import System
from crtcheck._model.frozen import frozen
from crtcheck._model.graph import Folder, Unchecked
from crtcheck._model.libtorch import LibTorch
from crtcheck._model.setting import Place, Setting


@frozen
class CopyStep:
    """A command of a build event that copies files to the program's folder."""

    program: str  # xcopy
    source: Setting  # a folder, a file or a glob
    patterns: tuple[str, ...] = ()  # if it takes only some files from a folder
    keeps_newer_files: bool = False


@frozen
class CMakeFolder:
    """What a build folder's cache says of LibTorch."""

    torch_dir: Setting
    has_found_torch: bool
    root: str  # of the LibTorch that Torch_DIR is in; empty unless that is laid out as the zip is
    remembered: Mapping[str, str]  # the entries that CMake keeps if Torch_DIR changes, each with its path below a root
    left_over: Setting | None  # one of those that leads into another LibTorch
    has_several_configurations: bool
    has_default_configuration: bool
    has_one_runtime: bool  # whatever the build type


@frozen
class Configuration:
    """One configuration of an MSBuild project, or one build type of a CMake folder."""

    project: Path
    name: str  # Debug
    platform: str  # x64; empty for CMake
    label: str  # MyChessCpp (Debug|x64)
    machine: str
    abi: Abi
    system: System = System.WINDOWS
    runtime_place: Place | None = None
    macro_place: Place | None = None  # of _DEBUG, where it contradicts the runtime
    level_place: Place | None = None
    output: Path | None = None  # the program that it builds
    runs_the_linker: bool = True  # a static library does not
    libraries: tuple[Setting, ...] = ()
    library_folders: tuple[Setting, ...] = ()
    include_folders: tuple[Setting, ...] = ()
    copy_steps: tuple[CopyStep, ...] = ()
    debugger_environment: Setting = Setting()
    debugger_folder: Setting = Setting()
    cmake: CMakeFolder | None = None  # in place of all the folders above
    unread_sheets: tuple[Unchecked, ...] = ()  # which could change anything
    unknown_runtime: str = ""  # why the ABI may be another
    doubt: str = ""  # why none of this proves an error: completes "This is a warning because"

    @property
    def full_name(self) -> str:
        return f"{self.name}|{self.platform}" if self.platform else self.name


@frozen
class Project:
    """One configuration, among the others of its project. Those are evaluated only if they are asked for."""

    configuration: Configuration
    all_configurations: Callable[[], Sequence[Configuration]]


class Way(Enum):
    """How a configuration uses a LibTorch. The values complete "but it ..."."""

    LINKS = "links"
    INCLUDES = "includes the headers of"
    COPIES = "copies the DLLs of"
    DEBUGS = "gives its debugger"


@frozen
class Use:
    """One place where a configuration names a LibTorch."""

    way: Way
    root: Setting  # the folder above lib and include, as it is written
    folder: Path | None  # the same, if it is on this machine
    libtorch: LibTorch | None  # from its files, or else from the name of its zip
    step: CopyStep | None = None
    doubt: str = ""  # completes "This is a warning because"

    @property
    def place(self) -> Place | None:
        return self.root.place


@frozen
class Sharing:
    """A configuration of the other flavor that uses the same folder in the same way."""

    name: str
    is_one_line: bool  # so a change to that line would break the other


@frozen
class OtherLibrary:
    """A linked library that is not LibTorch's, and that shows its runtime."""

    path: Path
    runtime: Runtime
    place: Place | None
    is_static: bool
    twin: Path | None = None  # its like with the configuration's runtime


@frozen
class Setup:
    """How one configuration meets LibTorch."""

    configuration: Configuration
    uses: tuple[Use, ...]
    shared_with: dict[Use, Sharing]
    wrong_flavor: tuple[Use, ...] = ()  # the uses that bring a LibTorch of the other flavor
    is_for_another_machine: bool = False
    replacement: LibTorch | None = None  # one of the right flavor that is at hand already
    flawed_folder: Folder | None = None  # has LibTorch's DLLs, but its entry on the debugger's PATH cannot work
    other_libraries: tuple[OtherLibrary, ...] = ()
    has_dlls_beside: bool = False  # LibTorch's lie in the output folder already
    unnamed: Use | None = None  # without `uses`: a LibTorch that a #pragma could link, and that may not fit

    @property
    def linked(self) -> Use:
        return self.uses[0]

    @property
    def needs_another_libtorch(self) -> bool:
        """Then lesser faults with this one do not matter."""
        return self.is_for_another_machine or bool(self.wrong_flavor)

    def first(self, way: Way) -> Use | None:
        return next((use for use in self.uses if use.way is way), None)
