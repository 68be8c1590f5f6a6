"""The phrases that rules share."""

import re
from collections.abc import Iterable

from crtcheck._model.facts import Facts
from crtcheck._model.graph import Edge, Folder, Module
from crtcheck._model.report import Fix
from crtcheck._rules.rule import grouped, unique

_MOST_CHAINS = 4


def listed(items: Iterable[object], most: int = 4) -> str:
    """As in "a, b and c", or past `most`, "a, b and 7 more"."""
    words = unique(map(str, items))
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def named(modules: Iterable[Module], most: int = 4) -> str:
    return listed((module.name for module in modules), most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def quoted(path: str) -> str:
    """A path in a command to paste. What a shell would expand inside quotes cannot be part of it."""
    if re.fullmatch(r"[\w:/\\.+-]+", path):
        return path
    return '"' + re.sub(r'["`%]|\$(?=[({\w])|[^ -~\xa0-\U0010ffff]', "?", path) + '"'


def unpacking(*folders: Folder) -> str:
    """The step that must come before the libraries in these folders can be used, if any."""
    return "unpack the zip, and " if any(folder.is_packed for folder in folders) else ""


def chain(importer: Module, *names: str) -> str:
    """The way from the input to a module, and on to these names."""
    steps = list(importer.steps)
    if names:
        steps.append(listed(names))
    return "chain: " + " -> ".join(steps)


def chains(edges: Iterable[Edge]) -> list[str]:
    """One for each of the first few importers."""
    groups = list(grouped(edges, lambda edge: edge.importer).values())
    return [chain(group[0].importer, *(edge.name for edge in group)) for group in groups[:_MOST_CHAINS]]


def loaded_from(facts: Facts, *modules: Module) -> list[str]:
    """Lines that say where these modules were found, and why there."""
    found = [module for module in modules if module.parent]
    lines = []
    for folder, group in grouped(found, lambda module: str(module.folder)).items():
        lines.append(f"{named(group)}: from {folder}")
    lines += unique(module.folder.doubt for module in modules if module.folder.doubt)
    linked = facts.linked_libtorch
    if linked and any(module.is_libtorch for module in modules):
        lines.append(f"{facts.graph.root.name} was linked with the {linked.label} in {linked.folder}")
    return lines


def expose(facts: Facts, folder: object, *, delayed: bool = False) -> Fix:
    """How to let this scenario's loader see a folder."""
    words = facts.scenario.words
    text = words.expose_delayed if delayed else words.expose
    return Fix(text.format(folder=folder, root=facts.graph.root.name))
