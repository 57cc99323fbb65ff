"""The operations that a file is reduced to.

A term names its operands by their `TermId`, which is their position in the file's summary.
Terms are never changed once the summary is complete. They are not frozen only because frozen
dataclasses are slow to build.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

TermId = int


class Term:
    __slots__ = ()


# Literals


@dataclass(slots=True, eq=False, repr=False)
class Unmodelled(Term):
    """Something that the analysis does not follow, such as `await x` or a caught exception."""


@dataclass(slots=True, eq=False, repr=False)
class Constant(Term):
    """A number, a string, None or the like."""

    value: object


@dataclass(slots=True, eq=False, repr=False)
class FormattedString(Term):
    """An f-string."""


@dataclass(slots=True, eq=False, repr=False)
class SliceLiteral(Term):
    """The `start:stop:step` in a subscript."""

    start: TermId | None
    stop: TermId | None
    step: TermId | None


@dataclass(slots=True, eq=False, repr=False)
class ContainerLiteral(Term):
    """A display, a comprehension, a generator's result, or a `*args` or `**kwargs` parameter."""

    kind: str
    entries: Sequence[tuple[Hashable, TermId]] = ()
    """Each item with its position or constant key, or with None if that varies."""
    keys: Sequence[TermId] = ()
    length: int | None = None


# Names and definitions


@dataclass(slots=True, eq=False, repr=False)
class ModuleImport(Term):
    """The module that an import names."""

    module: str
    level: int
    binds_top: bool = False
    """`import a.b` binds `a`, where `import a.b as c` binds `a.b`."""


@dataclass(slots=True, eq=False, repr=False)
class FreeName(Term):
    """A name that its file never assigns: a builtin, or one from a star import."""

    name: str


@dataclass(slots=True, eq=False, repr=False)
class ParameterValue(Term):
    """What the callers of a function pass for one parameter."""


@dataclass(slots=True, eq=False, repr=False)
class SelfParameter(Term):
    """The first parameter of a method."""

    owner: TermId
    is_class: bool
    """It is the `cls` of a class method."""


@dataclass(slots=True, eq=False, repr=False)
class SuperCall(Term):
    """A call of `super` in a method."""

    owner: TermId
    instance: TermId


class Binding(Enum):
    FUNCTION = auto()
    METHOD = auto()
    STATIC_METHOD = auto()
    CLASS_METHOD = auto()
    PROPERTY = auto()

    @property
    def takes_receiver(self) -> bool:
        return self not in (Binding.FUNCTION, Binding.STATIC_METHOD)


class Parameter(NamedTuple):
    name: str
    term: TermId
    default: TermId | None


@dataclass(slots=True, eq=False, repr=False)
class FunctionDefinition(Term):
    """A `def` or a lambda."""

    name: str
    binding: Binding
    owner: TermId | None
    """The class in whose body it stands."""
    positional: tuple[Parameter, ...]
    """The parameters that a call can fill by position, which `self` is not among."""
    keyword_only: tuple[Parameter, ...]
    star: TermId | None
    double_star: TermId | None
    result: TermId


@dataclass(slots=True, eq=False, repr=False)
class ClassDefinition(Term):
    """A `class` statement."""

    bases: Sequence[TermId]
    members: dict[str, TermId]


# Control flow


@dataclass(slots=True, eq=False, repr=False)
class Join(Term):
    """Any one of several values, as a variable is after an `if`."""

    sources: Sequence[TermId]


@dataclass(slots=True, eq=False, repr=False)
class Narrowing(Term):
    """A variable after a test such as `isinstance(x, tester)` or `tester(x)`."""

    source: TermId
    tester: TermId
    holds: bool


@dataclass(slots=True, eq=False, repr=False)
class Update(Term):
    """A variable after a statement that changes its object: `x.a.f_()` or `x[i] = result`."""

    source: TermId
    path: tuple[str, ...]
    result: TermId


@dataclass(slots=True, eq=False, repr=False)
class ContextEntry(Term):
    """What `with manager as x` binds."""

    manager: TermId


# Operations


@dataclass(slots=True, eq=False, repr=False)
class CallExpression(Term):
    """`function(args)`"""

    function: TermId
    method: "AttributeRead | None"
    """The `x.f` of `x.f()`."""
    args: tuple[TermId, ...]
    first_star: int | None
    """The position among `args` of the first `*args`."""
    keywords: tuple[tuple[str, TermId], ...]
    double_stars: tuple[TermId, ...]


@dataclass(slots=True, eq=False, repr=False)
class AttributeRead(Term):
    """`receiver.name`"""

    receiver: TermId
    name: str
    is_called: bool = False


@dataclass(slots=True, eq=False, repr=False)
class AttributeWrite(Term):
    """`receiver.name = value`"""

    receiver: TermId
    name: str
    value: TermId


@dataclass(slots=True, eq=False, repr=False)
class ItemRead(Term):
    """`receiver[indices]`"""

    receiver: TermId
    indices: tuple[TermId, ...]


@dataclass(slots=True, eq=False, repr=False)
class ItemWrite(Term):
    """`receiver[indices] = value`"""

    receiver: TermId
    indices: tuple[TermId, ...]
    value: TermId


@dataclass(slots=True, eq=False, repr=False)
class Iteration(Term):
    """Any item that a loop over `source` gives."""

    source: TermId


@dataclass(slots=True, eq=False, repr=False)
class Unpacking(Term):
    """One target of `a, b = source`. The position is negative after a starred target."""

    source: TermId
    position: int


@dataclass(slots=True, eq=False, repr=False)
class BinaryOperation(Term):
    """`left + right`, a comparison, or `left += right`."""

    operator: str
    left: TermId
    right: TermId
    in_place: bool = False


@dataclass(slots=True, eq=False, repr=False)
class UnaryOperation(Term):
    """`-operand`, `not operand` and their like."""

    operator: str
    operand: TermId


@dataclass(slots=True, eq=False, repr=False)
class HeapSlot(Term):
    """A field, an item or an intermediate result. The solver makes these, and no file has one."""

    owner: Hashable
