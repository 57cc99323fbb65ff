"""Frames and series as abstract values."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal, Self

from mlmigrate.api import Fact, LibraryObject

Kind = Literal["DataFrame", "Series"] | None
Labels = Literal["range", "int", "text"] | None
"""`range` is the default index, whose labels are the positions. Dates count as `text`."""


def common_labels(*found: Labels) -> Labels:
    if len(set(found)) == 1:
        return found[0]
    return "int" if set(found) == {"range", "int"} else None


@dataclass(frozen=True, slots=True)
class Axis:
    """The labels that an axis was given. Code may replace them in place later."""

    labels: Labels = None
    sources: frozenset[object] = frozenset()
    """The axes, as their frames were built, from which it has its labels."""

    def merge(self, other: "Axis") -> "Axis":
        labels = common_labels(self.labels, other.labels)
        return Axis(labels, self.sources | other.sources) if labels else Axis()

    def picked(self) -> "Axis":
        return Axis("int", self.sources) if self.labels == "range" else self


NO_LABELS = Axis()


@dataclass(frozen=True, slots=True)
class Labelled(LibraryObject):
    """A frame or a series. Its `kind` is None if it may be either."""

    kind: Kind = None
    rows: Axis = NO_LABELS
    columns: Axis = NO_LABELS
    is_derived: bool = True
    """It says whether it has its labels from another frame."""

    @property
    def key(self) -> Hashable:
        return Labelled, self.library, self.is_guess, self.kind

    def merge(self, other: Self) -> Self:
        return replace(
            self,
            rows=self.rows.merge(other.rows),
            columns=self.columns.merge(other.columns),
            is_derived=self.is_derived or other.is_derived,
        )


def labelled(kind: Kind = None, rows: Axis = NO_LABELS, columns: Axis = NO_LABELS) -> Labelled:
    classes = frozenset(f"pandas.{name}" for name in ([kind] if kind else ["DataFrame", "Series"]))
    return Labelled("pandas", classes, kind=kind, rows=rows, columns=columns)


FRAME, SERIES, EITHER = labelled("DataFrame"), labelled("Series"), labelled()


@dataclass(frozen=True, slots=True)
class Indexer(LibraryObject):
    """The `.loc`, `.iloc` or `.ix` of a frame or a series."""

    whole: Labelled = EITHER

    @property
    def key(self) -> Hashable:
        return Indexer, self.library, self.is_guess, self.whole.kind

    def merge(self, other: Self) -> Self:
        return replace(self, whole=self.whole.merge(other.whole))


@dataclass(frozen=True, slots=True)
class Pairs(LibraryObject):
    """The result of `iterrows` or `groupby`, which a loop takes `pair`s from."""

    pair: Fact = EITHER


@dataclass(frozen=True, slots=True)
class Mask(LibraryObject):
    """The result of a test, which picks rows when it is a frame's subscript."""
