"""Objects and archive members that the linker refuses to combine, with LNK2038."""

from crtcheck._abi import level, runtime
from crtcheck._model.binary import Kind, Unit
from crtcheck._model.facts import Facts
from crtcheck._model.frozen import frozen
from crtcheck._model.graph import Module
from crtcheck._model.report import Fix, Severity
from crtcheck._rules.rule import Problem, grouped, unique
from crtcheck._rules.shared import cure
from crtcheck._rules.shared.wording import counted, listed, named

RUNTIME_KEYS = ("RuntimeLibrary", "_MSC_VER")
_REMEDIES = {
    "_MSC_VER": "the same major Visual Studio (2015 and all later ones count as one)",
    "annotate": "the same /fsanitize=address setting",  # annotate_string, annotate_vector, annotate_optional
}


@frozen
class _Part:
    """An object, and the input that holds it."""

    input: Module
    unit: Unit

    def __str__(self) -> str:
        member = self.unit.member.replace("\\", "/").rpartition("/")[2]
        return f"{self.input.name}({member})" if member else self.input.name


def conflicting_keys(facts: Facts) -> list[str]:
    """The settings in which the objects differ, the most basic first: the others mostly follow from it."""
    settings = {setting for part in _parts(facts) for setting in part.unit.settings.items()}
    keys = [key for key, values in grouped(settings, lambda setting: setting[0]).items() if len(values) > 1]
    return sorted(keys, key=lambda key: (key not in RUNTIME_KEYS, key))


def conflict(facts: Facts, key: str, shown: list[str]) -> Problem:
    """The problem of one setting. The table has the `shown` ones."""
    parts = [part for part in _parts(facts) if key in part.unit.settings]
    by_value = grouped(parts, lambda part: part.unit.settings[key]).values()
    usual, *others = sorted(by_value, key=lambda group: (_fits_libtorch(facts, group), _weight(group)), reverse=True)
    odd = [part for group in others for part in group]
    details = [f"The linker stops with LNK2038 for {listed(shown)}."]
    if len(odd) > 2:
        details.insert(0, f"odd ones out: {listed(odd, most=6)}")
    values = f"{_value(odd[0], key)} against {_value(usual[0], key)}"
    return Problem(
        severity=Severity.ERROR,
        message=f"{listed(odd, most=2)} cannot be linked with {listed(usual, most=2)}: {values}",
        files=[part.input.path for part in odd + usual],
        details=details,
        fixes=_fixes(facts, key, usual, odd),
        table=_table(parts, shown[:3]),
    )


def _parts(facts: Facts) -> list[_Part]:
    return [_Part(input=module, unit=unit) for module in facts.graph.inputs for unit in module.binary.units]


def _fits_libtorch(facts: Facts, group: list[_Part]) -> bool:
    """Whether these are the user's own objects, and have LibTorch's runtime: then it is the others that must change."""
    libtorch = facts.libtorch
    own = runtime.of_unit(group[0].unit)
    if not (libtorch and own) or all(part.input.path.parent == libtorch.folder for part in group):
        return False
    return own.flavor is libtorch.flavor and not own.static


def _weight(group: list[_Part]) -> tuple[int, ...]:
    """The user's own objects outweigh libraries, however many members those have."""
    inputs = {part.input for part in group}
    objects = [module for module in inputs if module.binary.kind is Kind.OBJECT]
    return len(objects), len(inputs), len(group)


def _fixes(facts: Facts, key: str, usual: list[_Part], odd: list[_Part]) -> list[Fix]:
    wanted = runtime.of_unit(usual[0].unit)
    if key == level.KEY and wanted:  # the override is the mistake, however many objects have it
        default = level.default(wanted).name
        overriders = [part.input for part in odd + usual if part.unit.settings[key] != default]
        return [Fix(f"remove {level.MACROS} from the flags and sources of {named(overriders)}, and rebuild")]
    libtorch = facts.libtorch
    if libtorch and wanted and all(part.input.path.parent == libtorch.folder for part in odd):
        if wanted.flavor is libtorch.flavor:
            return [_rebuild(usual, odd[0], key)]
        return [*cure.offer(facts), _rebuild(usual, odd[0], key)]
    fixes = [_rebuild(odd, usual[0], key)]
    if len({part.unit.settings[key] for part in odd}) == 1 and not _fits_libtorch(facts, usual):
        fixes.append(_rebuild(usual, odd[0], key))
    return fixes


def _rebuild(parts: list[_Part], model: _Part, key: str) -> Fix:
    setting = _REMEDIES.get("annotate" if key.startswith("annotate_") else key) or _value(model, key)
    ours, theirs = runtime.of_unit(parts[0].unit), runtime.of_unit(model.unit)
    if key == "RuntimeLibrary" and ours and theirs and theirs.flavor and ours.flavor is not theirs.flavor:
        # The Runtime Library setting alone would leave _DEBUG as it is.
        return Fix(
            f"build {named(part.input for part in parts)} in the {theirs.flavor.label} configuration ({setting})"
        )
    return Fix(f"build {named(part.input for part in parts)} with {setting}")


def _table(parts: list[_Part], keys: list[str]) -> list[tuple[str, ...]]:
    rows = [("", *keys)]
    for values, group in grouped(parts, lambda part: tuple(part.unit.settings.get(key, "") for key in keys)).items():
        rows.append((_heading(group), *values))
    return rows


def _heading(group: list[_Part]) -> str:
    names = unique(part.input.name for part in group)
    if len(names) > 1:
        return f"{names[0]} +{len(names) - 1} more"
    if len(group) > 1:
        return f"{names[0]} ({counted(len(group), 'object')})"
    return str(group[0])


def _value(part: _Part, key: str) -> str:
    value = part.unit.settings[key]
    return runtime.switch_in(value) if key == "RuntimeLibrary" else f"{key}={value}"
