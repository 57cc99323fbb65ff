"""How a pack teaches the analysis what its library's calls return."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

from mlmigrate.analysis.values import Fact, Value

Facts = Iterable[Fact] | None
"""A model's answer. None means "not mine"; no facts means that the operation would raise."""


class Invocation(Protocol):
    """A call, as a model sees it."""

    @property
    def args(self) -> list[Value]:
        """The positional arguments before any `*args`."""

    @property
    def unpacks(self) -> bool:
        """Whether `*args` or `**kwargs` hide some arguments."""

    @property
    def receiver(self) -> Fact | None:
        """The project's instance or class, when it inherits the called method from the library."""

    def arg(self, position: int | None, *names: str) -> Value:
        """The argument at this position or under one of these names; empty if absent."""

    def items(self, value: Value, position: int | None = None) -> Value:
        """What iterating over the value gives, at any position or at one."""

    def tuple_of(self, *items: Iterable[Fact]) -> Fact: ...

    def list_of(self, items: Iterable[Fact]) -> Fact: ...

    def store(self, name: object, position: int) -> None:
        """The receiver keeps an argument as its attribute, if `name` is a string."""

    def forward(self, callee: Fact, method: str | None = None) -> None:
        """Hand this call, arguments and result, to `callee` or to one of its methods."""

    def apply(self, callees: Value, argument: Value, step: int) -> Value:
        """Call `callees` with one argument. `step` tells one application here from another."""


class Model:
    """Override what the library needs. Each method is asked about one fact at a time.

    Answers must be monotone: learning more about the inputs may add facts, never retract them.
    """

    def canonical(self, name: str) -> str:
        """The usual spelling of a dotted name that has several."""
        return name

    def provides(self, name: str) -> bool:
        """Whether the library has this name. It settles which star import a name came from."""
        return False

    def call(self, name: str, call: Invocation) -> Facts:
        return None

    def method(self, receiver: Fact, name: str, call: Invocation) -> Facts:
        """Calling the receiver itself is `__call__`. For a class method it is `Imported`."""
        return None

    def attribute(self, receiver: Fact, name: str) -> Facts:
        return None

    def index(self, receiver: Fact, indices: Sequence[Value]) -> Facts:
        return None

    def iterate(self, receiver: Fact) -> Facts:
        return None

    def binary(self, operator: str, left: Fact, right: Fact) -> Facts:
        return None

    def unary(self, operator: str, operand: Fact) -> Facts:
        return None

    def narrow(self, fact: Fact, test: str, holds: bool) -> Facts:
        """What is left of `fact` once a test for this class, or by this predicate, is decided."""
        return None

    def update(self, fact: Fact, path: Sequence[str], result: Value) -> Facts:
        """What `x` is after the statement `x.a.f_()` (path a, f_) or `x[i] = result` (path [])."""
        return None

    def callback_argument(self, base: str, method: str) -> Facts:
        """What the library passes to a subclass's method that the project never calls itself."""
        return None


def answerers(models: Sequence[Model]) -> dict[str, list[Callable[..., Any]]]:
    """For each question, the methods of the models that override it."""
    return {
        name: [getattr(m, name) for m in models if getattr(type(m), name) is not default]
        for name, default in vars(Model).items()
        if callable(default)
    }
