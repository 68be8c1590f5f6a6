"""The command's process. Collecting garbage while modules load, and freeing all at the end, took a tenth of a check."""

import gc
import os
import sys
from typing import NoReturn

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> NoReturn:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from crtcheck._cli import run

    status = run()
    if sys.gettrace() or sys.getprofile():  # a profiler or a coverage tool writes its results at the end
        sys.exit(status)
    os._exit(status)  # all output is flushed when it is written


if __name__ == "__main__":
    main()
