"""What a rule yields: one problem for each cause, and an error only with proof."""

import collections
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from crtcheck._model.graph import Module
from crtcheck._model.report import Fix, Severity

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


class Problem(NamedTuple):
    """A finding, but for its rule and subject."""

    severity: Severity
    message: str
    files: Iterable[object]
    details: Sequence[str]
    fixes: Sequence[Fix]
    table: Sequence[tuple[str, ...]] = ()
    separate: Sequence[str] = ()  # the names of files that are each a fault of their own, and only share this report


def severity(is_proven: bool, *modules: Module | None) -> Severity:
    """An error needs proof, also that these modules are the ones in use."""
    is_guessed = any(link.folder.origin.is_guess for module in modules if module for link in module.ancestry())
    return Severity.ERROR if is_proven and not is_guessed else Severity.WARNING


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = collections.defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
