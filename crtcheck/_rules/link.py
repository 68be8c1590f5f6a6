"""Objects and archive members that the linker refuses to combine."""

from collections.abc import Iterator
from typing import NamedTuple

from crtcheck._abi import level, runtime
from crtcheck._libtorch import advice
from crtcheck._model.binary import Kind, Unit
from crtcheck._model.graph import Graph, Module
from crtcheck._model.report import Fix, Severity
from crtcheck._rules.problem import Problem, grouped
from crtcheck._rules.wording import counted, listed

_LEVEL = "_ITERATOR_DEBUG_LEVEL"
_RUNTIME_KEYS = ("RuntimeLibrary", "_MSC_VER")
_REMEDIES = {
    "_MSC_VER": "the same major Visual Studio (2015 and all later ones count as one)",
    "annotate_string": "the same /fsanitize=address setting",
    "annotate_vector": "the same /fsanitize=address setting",
}


class _Part(NamedTuple):
    input: Module
    unit: Unit

    def __str__(self) -> str:
        member = self.unit.member.replace("\\", "/").rpartition("/")[2]
        return f"{self.input.name}({member})" if member else self.input.name


def runtime_conflicts(graph: Graph) -> Iterator[Problem]:
    """One finding, for the most basic setting that conflicts: the others mostly follow from it."""
    keys = _conflicting_keys(graph)
    if causes := [key for key in keys if key != _LEVEL]:
        yield _conflict(graph, causes[0], keys if causes[0] in _RUNTIME_KEYS else causes)


def level_conflicts(graph: Graph) -> Iterator[Problem]:
    keys = _conflicting_keys(graph)
    if _LEVEL in keys and keys[0] not in _RUNTIME_KEYS:
        yield _conflict(graph, _LEVEL, [_LEVEL])


def machine_conflicts(graph: Graph) -> Iterator[Problem]:
    machine = next((module.binary.machine for module in graph.inputs if module.binary.machine != "any"), "any")
    if odd := [module for module in graph.inputs if not module.binary.runs_on(machine)]:
        names = listed(module.name for module in odd)
        yield Problem(
            Severity.ERROR,
            f"{graph.root.name} is built for {machine}, but {names} for {odd[0].binary.machine}",
            [graph.root.path, *(module.path for module in odd)],
            ["The linker stops with LNK1112 or LNK4272." if graph.on_windows else "The linker calls it incompatible."],
            [Fix(f"get or build {names} for {machine}")],
        )


def _parts(graph: Graph) -> list[_Part]:
    return [_Part(module, unit) for module in graph.inputs for unit in module.binary.units]


def _conflicting_keys(graph: Graph) -> list[str]:
    settings = {setting for part in _parts(graph) for setting in part.unit.settings.items()}
    keys = [key for key, values in grouped(settings, lambda setting: setting[0]).items() if len(values) > 1]
    return sorted(keys, key=lambda key: (key not in _RUNTIME_KEYS, key))


def _conflict(graph: Graph, key: str, shown: list[str]) -> Problem:
    parts = [part for part in _parts(graph) if key in part.unit.settings]
    usual, *others = sorted(grouped(parts, lambda part: part.unit.settings[key]).values(), key=_weight, reverse=True)
    odd = [part for group in others for part in group]
    rows = grouped(parts, lambda part: tuple(part.unit.settings.get(name, "") for name in shown[:3]))
    values = f"{_value(odd[0], key)} against {_value(usual[0], key)}"
    details = [f"odd ones out: {listed(odd, most=6)}"] if len(odd) > 2 else []
    return Problem(
        Severity.ERROR,
        f"{listed(odd, most=2)} cannot be linked with {listed(usual, most=2)}: {values}",
        [part.input.path for part in (*odd, *usual)],
        [*details, f"The linker stops with LNK2038 for {listed(shown)}."],
        _fixes(graph, key, usual, odd),
        [("", *shown[:3]), *((_inputs(group), *settings) for settings, group in rows.items())],
    )


def _fixes(graph: Graph, key: str, usual: list[_Part], odd: list[_Part]) -> list[Fix]:
    def rebuild(parts: list[_Part], like: _Part) -> Fix:
        return Fix(f"build {listed(part.input.name for part in parts)} with {_REMEDIES.get(key) or _value(like, key)}")

    libtorch, wanted = graph.libtorch, runtime.of_unit(usual[0].unit)
    if key == _LEVEL and wanted:  # the override is the mistake, however many objects have it
        default = level.default(wanted).name
        overriders = listed(part.input.name for part in (*odd, *usual) if part.unit.settings[key] != default)
        return [Fix(f"remove {level.MACROS} from the flags and sources of {overriders}, and rebuild")]
    if libtorch and wanted and all(part.input.path.parent == libtorch.folder for part in odd):
        other = libtorch._replace(flavor=wanted.flavor)
        return [*(advice.download(other, "and build against it") if other != libtorch else ()), rebuild(usual, odd[0])]
    has_two_sides = len({part.unit.settings[key] for part in odd}) == 1
    return [rebuild(odd, usual[0]), *[rebuild(usual, odd[0])] * has_two_sides]


def _weight(group: list[_Part]) -> tuple[int, ...]:
    """The user's own objects outweigh libraries, however many members those have."""
    inputs = {part.input for part in group}
    return sum(module.binary.kind is Kind.OBJECT for module in inputs), len(inputs), len(group)


def _inputs(group: list[_Part]) -> str:
    names = dict.fromkeys(part.input.name for part in group)
    if len(names) > 1:
        return f"{group[0].input.name} +{len(names) - 1} more"
    return str(group[0]) if len(group) == 1 else f"{group[0].input.name} ({counted(len(group), 'object')})"


def _value(part: _Part, key: str) -> str:
    value = part.unit.settings[key]
    return "/" + value.partition("_")[0] if key == "RuntimeLibrary" else f"{key}={value}"
