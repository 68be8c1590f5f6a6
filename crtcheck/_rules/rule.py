"""What a rule is, and what it yields: one problem for each cause, and an error only with proof."""

import collections
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from crtcheck._model.facts import ConfigurationFacts, Facts
from crtcheck._model.frozen import frozen
from crtcheck._model.graph import Module
from crtcheck._model.report import Fix, Severity
from crtcheck._model.setting import Place

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


@frozen
class Pointer:
    """The setting at fault, and what is wrong with it."""

    place: Place
    remark: str


@frozen
class Problem:
    """A finding, but for its rule and subject."""

    severity: Severity
    message: str
    files: Iterable[object]
    details: Sequence[str]
    fixes: Sequence[Fix]
    doubt: str = ""  # makes it a warning, and completes "This is a warning because"
    pointer: Pointer | None = None
    table: Sequence[tuple[str, ...]] = ()
    separate: Sequence[str] = ()  # the names of files that are each a fault of their own, and only share this report
    shared_cause: str = ""  # libraries that have it in common get one finding, whatever their files


@frozen
class Rule:
    """A check, and the texts from which --explain, SARIF and docs/rules.md are made."""

    name: str
    check: Callable[[Facts], Iterator[Problem]]
    check_configuration: Callable[[ConfigurationFacts], Iterator[Problem]] | None = None  # before it is built
    summary: str
    description: str
    near_miss: str
    remedy: str


def severity(is_proven: bool, *modules: Module) -> Severity:
    """An error needs proof, also that these modules are the ones in use."""
    if is_proven and not any(module.is_guessed for module in modules):
        return Severity.ERROR
    return Severity.WARNING


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = collections.defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def unique(items: Iterable[_Key]) -> list[_Key]:
    """In their order, without repeats."""
    return list(dict.fromkeys(items))
