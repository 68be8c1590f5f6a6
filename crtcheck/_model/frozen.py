"""The decorator of the model's classes."""

import dataclasses
from typing import Any, NoReturn, TypeVar, dataclass_transform

_Class = TypeVar("_Class")


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False, field_specifiers=(dataclasses.field,))
def frozen(cls: type[_Class]) -> type[_Class]:
    """A frozen dataclass that is built by keyword and equals only itself.

    `dataclass` would compile three methods for each class at every start: in all, a fifth of a check's time.
    """
    dataclass: Any = dataclasses.dataclass(cls, init=False, repr=False, eq=False, match_args=False, kw_only=True)
    names = dataclass.__dataclass_fields__.keys()
    defaults = {}
    for field in dataclasses.fields(dataclass):
        if field.default is not dataclasses.MISSING:
            defaults[field.name] = field.default
        elif field.default_factory is not dataclasses.MISSING:
            defaults[field.name] = field.default_factory()

    def initialise(self: object, **values: object) -> None:
        fields = vars(self)
        fields.update(defaults, **values)
        if fields.keys() != names:
            raise TypeError(f"{cls.__name__} got or lacks {fields.keys() ^ names}")

    dataclass.__init__ = initialise
    dataclass.__setattr__ = _refuse
    return cls


def _refuse(instance: object, name: str, value: object) -> NoReturn:
    raise dataclasses.FrozenInstanceError(name)
