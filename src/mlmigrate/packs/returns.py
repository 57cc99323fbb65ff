"""A model made of rows: the class of what a library's functions, methods and attributes give."""

from collections.abc import Iterable, Mapping, Sequence

from mlmigrate.analysis.model import Facts, Invocation, Model
from mlmigrate.analysis.values import Fact, LibraryObject, Object, Primitive, Unknown, Value

_PRIMITIVES = {f"builtins.{kind.__name__}": kind for kind in (bool, int, float, str, bytes)}


class Returns(Model):
    """A model that knows library objects by their class alone.

    A row maps a function, or a class's method or attribute, to the class of what it gives. The
    members `__call__`, `__getitem__` and `__next__` stand for a call, a subscript and a loop.
    Calling one of `classes`, or a class that some row gives, makes an instance of it.
    `aliases` gives the usual spelling of names that have several.
    """

    def __init__(
        self,
        rows: Mapping[str, str],
        classes: Iterable[str] = (),
        aliases: Mapping[str, str] | None = None,
        native_libraries: Iterable[str] = (),
    ) -> None:
        self.native_libraries = frozenset(native_libraries)
        self._rows = rows
        self._classes = {*classes, *rows.values()} - _PRIMITIVES.keys()
        self._aliases = aliases or {}
        self._known: dict[tuple[frozenset[str], str], tuple[Fact, ...]] = {}

    def canonical(self, name: str) -> str:
        # The analysis builds a dotted name word by word, so a module's alias covers its contents.
        return self._aliases.get(name, name)

    def call(self, name: str, call: Invocation) -> Facts:
        if name in self._rows:
            return [_instance(self._rows[name])]
        return [_instance(name)] if name in self._classes else None

    def method(self, receiver: Fact, name: str, call: Invocation) -> Facts:
        return self._member(receiver, name)

    def attribute(self, receiver: Fact, name: str) -> Facts:
        return self._member(receiver, name)

    def index(self, receiver: Fact, indices: Sequence[Value]) -> Facts:
        return self._member(receiver, "__getitem__")

    def iterate(self, receiver: Fact) -> Facts:
        return self._member(receiver, "__next__")

    def narrow(self, fact: Fact, test: str, holds: bool) -> Facts:
        if test not in self._classes or not isinstance(fact, Unknown):
            return None
        if fact.library_classes == {test}:
            return [fact] if holds else []
        tested = LibraryObject.of_class(test)
        is_of_same_library = fact.library_classes and fact.library == tested.library
        may_be_subclass = is_of_same_library and test not in fact.library_classes
        return [tested] if holds and not may_be_subclass else [fact]

    def _member(self, receiver: Fact, name: str) -> Facts:
        if not isinstance(receiver, LibraryObject | Object):
            return None
        classes = receiver.library_classes
        results = self._known.get((classes, name))
        if results is None:
            results = self._known[classes, name] = self._look_up(classes, name)
        if results and len(results) < len(classes):
            return [*results, receiver.without_class()]
        return results or None

    def _look_up(self, classes: frozenset[str], name: str) -> tuple[Fact, ...]:
        members = (f"{owner}.{name}" for owner in sorted(classes))
        return tuple(_instance(self._rows[member]) for member in members if member in self._rows)


def _instance(class_name: str) -> Fact:
    if class_name in _PRIMITIVES:
        return Primitive(_PRIMITIVES[class_name])
    return LibraryObject.of_class(class_name)
