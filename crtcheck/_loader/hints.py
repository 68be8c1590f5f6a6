"""Where the build tree and the environment say LibTorch is. The loader looks in none of these places."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from crtcheck import _formats
from crtcheck._libtorch import names
from crtcheck._loader.disk import Disk
from crtcheck._loader.environment import Environment
from crtcheck._model.binary import Pdb, System, Unreadable
from crtcheck._model.graph import Folder, Origin, Skipped

_TORCH_DIR = re.compile(r'(?<![^\r\n])[ \t]*"?Torch_DIR"?(?::\w+)?[ \t]*=([^\r\n]*)')


def folders(
    program: Path, pdb: Pdb | None, system: System, disk: Disk, environment: Environment, skipped: list[Skipped]
) -> list[Folder]:
    found = []
    for recorded, base, origin, source in _hints(program, pdb, disk, environment, skipped):
        path = resolve(recorded, base, disk, environment)
        if folder := path and disk.libtorch_folder(path, system):
            found.append(disk.folder(folder, origin, f"through {source}"))
        else:
            reason = "holds no LibTorch here" if environment.is_local(recorded) else "is on the network"
            skipped.append(
                Skipped(f"the LibTorch named by {source}", f"{recorded} {reason}", is_routine=origin is Origin.PDB)
            )
    return found


def resolve(recorded: str, base: Path, disk: Disk, environment: Environment) -> Path | None:
    """A folder as a file names it: perhaps relative, quoted, with backslashes and in another letter case."""
    recorded = recorded.strip().strip("\"'")
    if not environment.is_local(recorded):
        return None
    path = Path(os.path.normpath(base / recorded.replace("\\", "/")))
    return path if os.path.isdir(path) else disk.find(Path(path.anchor), *path.parts[1:])


def _hints(
    program: Path, pdb: Pdb | None, disk: Disk, environment: Environment, skipped: list[Skipped]
) -> Iterator[tuple[str, Path, Origin, str]]:
    libraries = map(PureWindowsPath, pdb.libraries if pdb else ())
    for folder in dict.fromkeys(library.parent for library in libraries if library.stem.lower() in names.CORE):
        yield str(folder), program.parent, Origin.PDB, "the import library in the PDB"
    if cache := next(filter(None, (disk.find(folder, "CMakeCache.txt") for folder in program.parents[:8])), None):
        try:
            match = _TORCH_DIR.search(_formats.read_text(cache))
        except Unreadable as fault:
            skipped.append(Skipped(str(cache), f"it {fault}"))
        else:
            if match and (value := match[1].strip()) and not value.endswith("-NOTFOUND"):
                yield value, cache.parent, Origin.CMAKE, f"Torch_DIR in {cache}"
    for name in ("LIBTORCH", "Torch_DIR"):
        if value := environment.variables.get(name.upper(), ""):
            yield value, environment.current_folder, Origin.VARIABLE, f"the {name} variable"
