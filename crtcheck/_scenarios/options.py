"""What the user's options add to every scenario."""

from crtcheck._model.frozen import frozen
from crtcheck._model.graph import Folder, Origin


@frozen
class Options:
    """The folders among them are ready to be searched."""

    libtorch: Folder | None = None  # the one that holds its libraries
    path: tuple[Folder, ...] = ()
    expects_release: bool = False

    @property
    def folders(self) -> list[Folder]:
        return [self.libtorch, *self.path] if self.libtorch else list(self.path)

    def unsearched(self) -> frozenset[Origin]:
        """The folders that crtcheck searches for a program or a library, and its loader does not."""
        origins = HINTS | {Origin.LIBTORCH_OPTION}
        if self.expects_release:  # users have no debugger
            origins |= {Origin.DEBUGGER}
        return origins


HINTS = frozenset(origin for origin in Origin if origin.is_hint)
