"""The commands that configure a CMake build folder again."""

from crtcheck._model.project import CMakeFolder, Configuration
from crtcheck._rules.shared.wording import quoted


def repointing(configuration: Configuration, cmake: CMakeFolder, root: str) -> tuple[str, str]:
    """The last step of the fix that gives it the LibTorch in `root`, and the command that it ends with."""
    root = root.replace("\\", "/")
    arguments = [_path_entry("Torch_DIR", root, "share/cmake/Torch"), *_remembered(cmake, root)]
    if not cmake.has_several_configurations:
        return "and configure again:", _command(configuration, *arguments)
    step = f"and configure again, for {configuration.name} alone (each flavor needs a build folder of its own):"
    return step, _command(configuration, *_only(cmake, configuration.name), *arguments)


def following_torch_dir(configuration: Configuration, cmake: CMakeFolder) -> str:
    return _command(configuration, *_remembered(cmake, cmake.root))


def narrowing(configuration: Configuration, cmake: CMakeFolder, build_type: str) -> str:
    return _command(configuration, *_only(cmake, build_type))


def switching(configuration: Configuration, build_type: str) -> str:
    return _command(configuration, f"-DCMAKE_BUILD_TYPE={build_type}")


def _command(configuration: Configuration, *arguments: str) -> str:
    return " ".join(["cmake", quoted(str(configuration.project.parent)), *arguments])


def _remembered(cmake: CMakeFolder, root: str) -> list[str]:
    """Each remembered entry, set anew. If it were only dropped, CMAKE_PREFIX_PATH could lead to the old one again."""
    return [_path_entry(name, root, below) for name, below in cmake.remembered.items()]


def _path_entry(name: str, root: str, below: str) -> str:
    path = quoted(f"{root}/{below}")
    return f"-D{name}={path}"


def _only(cmake: CMakeFolder, build_type: str) -> list[str]:
    arguments = [f"-DCMAKE_CONFIGURATION_TYPES={quoted(build_type)}"]
    if cmake.has_default_configuration:  # CMake refuses one that is not among them
        arguments.append("-UCMAKE_DEFAULT_BUILD_TYPE")
    return arguments
