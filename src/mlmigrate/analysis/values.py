"""Abstract values: the facts that may be true of an expression."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from mlmigrate.analysis.graph import Cell
    from mlmigrate.analysis.model import Invocation


class Fact:
    """One thing that an expression may hold. Subclasses are frozen dataclasses.

    Facts with equal keys are merged into one, which is what keeps values small and the
    analysis finite: a model must produce only finitely many keys.
    """

    __slots__ = ()

    @property
    def key(self) -> Hashable:
        return self

    def merge(self, other: Self) -> Self:
        return self


@dataclass(frozen=True, slots=True)
class Unknown(Fact):
    """Anything. `library` names the unmodelled library that it came from, if one is known."""

    library: str | None = None


@dataclass(frozen=True, slots=True)
class Primitive(Fact):
    """A number, string, bool or None. Its `value` is `...` when it varies."""

    type: type
    value: object = ...

    @property
    def key(self) -> Hashable:
        return self.type

    def merge(self, other: Self) -> Self:
        is_same = self.value is ... or self.value == other.value
        return self if is_same else type(self)(self.type)


@dataclass(frozen=True, slots=True)
class Imported(Fact):
    """A library's module, class or function. Builtins are `builtins.len` and so on."""

    name: str


@dataclass(frozen=True, slots=True)
class Object(Fact):
    """An instance of a library's class. `made` is the call that built it, when it was seen."""

    type: str
    made: Invocation | None = None


@dataclass(frozen=True, slots=True)
class Container(Fact):
    """All the tuples, lists, sets, dicts or iterators that one expression creates."""

    type: str
    site: Hashable
    length: int | None = None
    """As it was created. A list may have grown since."""
    fields: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Slice(Fact):
    """`a:b` in a subscript. A bound is None when it is left out and `...` when it varies."""

    start: object = ...
    stop: object = ...


@dataclass(frozen=True, slots=True)
class Instance(Fact):
    """An instance of one of the project's classes."""

    cls: Cell


@dataclass(frozen=True, slots=True)
class ProjectModule(Fact):
    path: Path
    """The package's folder, or the file without its suffix."""


@dataclass(frozen=True, slots=True)
class ProjectFunction(Fact):
    cell: Cell


@dataclass(frozen=True, slots=True)
class ProjectClass(Fact):
    cell: Cell


@dataclass(frozen=True, slots=True)
class Super(Fact):
    cls: Cell
    after: Cell


@dataclass(frozen=True, slots=True)
class TooMany(Fact):
    """Takes the place of all the facts of a value that can be too many things."""


UNKNOWN = Unknown()
NONE = Primitive(type(None), None)

_OPAQUE = (Unknown, TooMany)
_F = TypeVar("_F", bound=Fact)


@dataclass(slots=True, unsafe_hash=True)  # not frozen, which would make it slow to build
class Value:
    """Everything that an expression may hold, under the program's old semantics."""

    facts: tuple[Fact, ...] = ()

    def __iter__(self) -> Iterator[Fact]:
        return iter(self.facts)

    def __bool__(self) -> bool:
        return bool(self.facts)

    def of(self, kind: type[_F]) -> list[_F]:
        return [fact for fact in self.facts if isinstance(fact, kind)]

    @property
    def known(self) -> list[Fact]:
        """The facts other than Unknown and None, on which no operation works."""
        return [
            fact
            for fact in self.facts
            if not isinstance(fact, Unknown) and not (type(fact) is Primitive and fact == NONE)
        ]

    def only(self, kind: type[_F]) -> list[_F]:
        """The known facts if all are of this kind, else nothing."""
        matching = []
        for fact in self.facts:
            if type(fact) is Primitive and fact == NONE:
                continue
            if isinstance(fact, kind):
                matching.append(fact)
            elif not isinstance(fact, Unknown):
                return []
        return matching

    @property
    def is_certain(self) -> bool:
        """Whether every source of the value was seen and understood."""
        return bool(self.facts) and not any(isinstance(fact, _OPAQUE) for fact in self.facts)

    @property
    def constant(self) -> object:
        """The one number, string, bool or None that this always is, else `...`."""
        if len(self.facts) == 1 and isinstance(self.facts[0], Primitive):
            return self.facts[0].value
        return ...
