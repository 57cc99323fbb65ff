"""Frozen dataclasses that are quick to define.

`dataclass` compiles the source of six methods for each class, which was a fifth of a small run.
Three of them can be the same for all classes.
"""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: _Class) -> _Class:
    """It does what `@dataclass(frozen=True)` does, for a class without these three methods."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or one would be made from its signature
    made: Any = dataclass(frozen=True, eq=False, repr=False)(cls)
    compared = [each for each in fields(made) if each.compare]
    key = attrgetter("__class__", *(each.name for each in compared))
    hashed = attrgetter("__class__", *(each.name for each in compared if each.hash is not False))
    made.__eq__ = lambda self, other: type(other) is type(self) and key(self) == key(other)
    made.__hash__ = lambda self: hash(hashed(self))
    made.__repr__ = _shown
    return cls


def _shown(record: Any) -> str:
    shown = (f"{each.name}={getattr(record, each.name)!r}" for each in fields(record) if each.repr)
    return f"{type(record).__qualname__}({', '.join(shown)})"
