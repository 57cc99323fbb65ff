"""Arrays and numbers as abstract values, as they were before NumPy 2."""

from dataclasses import dataclass
from typing import NamedTuple

from mlmigrate.api import UNKNOWN, Array, Fact, LibraryObject, Primitive, Value

ARRAY, SCALAR, MATRIX = "numpy.ndarray", "numpy.generic", "numpy.matrix"
QUOTIENT = "quotient"
"""The dtype of one integer divided by another, which the version of Python decides."""


class Numeric(NamedTuple):
    dtype: str | None = None
    rank: int | None = None
    is_numpy: bool = True
    """Else it is a Python number."""


PYTHON_INT, PYTHON_FLOAT = Numeric("int64", 0, False), Numeric("float64", 0, False)


@dataclass(frozen=True, slots=True)
class Measure(LibraryObject):
    """A size from the `.shape` of an unknown object, or a number computed from one.

    Other packs learn nothing from it, since not every library's sizes are Python numbers.
    """

    dtype: str | None = "int64"


@dataclass(frozen=True, slots=True)
class PerAxis(LibraryObject):
    """A tuple with one item for each axis: a shape, or what `numpy.nonzero` gives."""

    item: Fact = UNKNOWN


def array(dtype: str | None = None, rank: int | None = None, cls: str = ARRAY) -> Array:
    return Array("numpy", frozenset([SCALAR if rank == 0 else cls]), dtype=dtype, rank=rank)


def numeric_of(fact: Fact) -> Numeric | None:
    match fact:
        case Array(library="numpy"):
            return Numeric(fact.dtype, fact.rank)
        case Measure():
            return Numeric(fact.dtype, 0, is_numpy=False)
        case Primitive() if fact.type in (int, float):
            return PYTHON_INT if fact.type is int else PYTHON_FLOAT
    return None


def agreed(value: Value) -> Numeric | None:
    """Return what all the facts agree on, if each is an array or a number."""
    found = [numeric_of(fact) for fact in value.facts if getattr(fact, "value", ...) is not None]
    kinds = [kind for kind in found if kind]
    if not kinds or None in found:
        return None
    dtypes, ranks = {kind.dtype for kind in kinds}, {kind.rank for kind in kinds}
    return Numeric(
        dtypes.pop() if len(dtypes) == 1 else None,
        ranks.pop() if len(ranks) == 1 else None,
        all(kind.is_numpy for kind in kinds),
    )


def is_whole(kind: Numeric | None) -> bool:
    return kind is not None and kind.rank == 0 and "int" in (kind.dtype or "")
