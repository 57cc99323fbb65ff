"""Abstract values: the facts that may be true of an expression."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from mlmigrate.analysis.graph import Cell
    from mlmigrate.analysis.model import Invocation

# What these give was made elsewhere, so they say nothing about its class.
_CARRIERS = (None, "builtins", "pickle")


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

    @property
    def library_classes(self) -> frozenset[str]:
        """It is an instance of one of these library classes. Empty if that is not known."""
        return frozenset()

    def without_class(self) -> Fact:
        """Return what is left of it after an operation that no model follows."""
        return self

    def as_array(self) -> Array | None:
        """Return what any pack may know of it, if it is an array or converts to one."""
        return None


@dataclass(frozen=True, slots=True)
class Unknown(Fact):
    """Anything. `library` names the unmodelled library that it came from, if one is known."""

    library: str | None = None
    is_native: bool = field(default=False, compare=False, kw_only=True)
    """It says whether it is plain data or that library's own object, as `Model.native_libraries`
    says.
    """

    def may_come_from(self, *libraries: str) -> bool:
        """Tell whether it is from one of these libraries, or from somewhere that says nothing."""
        return self.library in _CARRIERS or self.library in libraries


@dataclass(frozen=True, slots=True)
class LibraryObject(Unknown):
    """A library's object that its own pack knows more of. To others it is `Unknown(library)`.

    All of one library merge into one fact, so that they never crowd a cell.
    """

    classes: frozenset[str] = frozenset()
    is_guess: bool = field(default=False, kw_only=True)
    """It says whether only its use suggests the class. The unknown value then stays beside it."""

    @staticmethod
    def of_class(name: str) -> LibraryObject:
        return LibraryObject(name.partition(".")[0], frozenset([name]))

    @property
    def key(self) -> Hashable:
        return (LibraryObject, self.library, self.is_guess) if type(self) is LibraryObject else self

    def merge(self, other: Self) -> Self:
        if other.classes <= self.classes:
            return self
        return replace(self, classes=self.classes | other.classes)

    @property
    def library_classes(self) -> frozenset[str]:
        return self.classes

    def without_class(self) -> Fact:
        return Unknown(self.library, is_native=self.is_native)

    def guessed_for(self, unknown: Unknown) -> Self:
        """Return it as a guess, which to other packs is just what `unknown` is."""
        return replace(self, library=unknown.library, is_native=unknown.is_native, is_guess=True)


@dataclass(frozen=True, slots=True)
class Array(LibraryObject):
    """An array of any library, in the terms that packs share when one hands it to another."""

    dtype: str | None = None
    """As in `uint8` and `bool`, or just `int` or `float` if the width is not known."""
    rank: int | None = None
    was_number: bool = False
    """It says whether the library's old release may have given a Python number in its place."""

    @property
    def key(self) -> Hashable:
        return Array, self.library, self.is_guess

    def merge(self, other: Self) -> Self:
        if self == other:
            return self
        return replace(
            self,
            classes=self.classes | other.classes,
            dtype=self.dtype if self.dtype == other.dtype else None,
            rank=self.rank if self.rank == other.rank else None,
            was_number=self.was_number or other.was_number,
        )

    def as_array(self) -> Array:
        return self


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

    @property
    def library_classes(self) -> frozenset[str]:
        return frozenset([self.type])


@dataclass(frozen=True, slots=True)
class Container(Fact):
    """All the tuples, lists, sets, dicts or iterators that one expression creates."""

    type: str
    site: Hashable
    length: int | None = None
    """This is the length that it was created with. A list may have grown since."""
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

    def __contains__(self, wanted: object) -> bool:
        return any(wanted in (fact, fact.without_class()) for fact in self.facts)

    def of(self, kind: type[_F]) -> list[_F]:
        return [fact for fact in self.facts if isinstance(fact, kind)]

    @property
    def known(self) -> list[Fact]:
        """The facts other than Unknown and None, on which no operation works."""
        return [
            fact
            for fact in self.facts
            if not isinstance(fact, Unknown)
            and not (type(fact) is Primitive and fact.value is None)
        ]

    def only(self, kind: type[_F]) -> list[_F]:
        """The known facts if all are of this kind, else nothing."""
        matching = []
        for fact in self.facts:
            if type(fact) is Primitive and fact.value is None:
                continue
            if isinstance(fact, kind):
                matching.append(fact)
            elif not isinstance(fact, Unknown):
                return []
        return matching

    @property
    def is_certain(self) -> bool:
        """It says whether every source of the value was seen and understood."""
        return bool(self.facts) and not any(isinstance(fact, _OPAQUE) for fact in self.facts)

    @property
    def constant(self) -> object:
        """The one number, string, bool or None that this always is, else `...`."""
        if len(self.facts) == 1 and isinstance(self.facts[0], Primitive):
            return self.facts[0].value
        return ...
