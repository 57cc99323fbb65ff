"""Edits as plain values. They refer to the original text only, so any subset can be rendered."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from mlmigrate.frozen import frozen
from mlmigrate.source.text import Span


class Hole(NamedTuple):
    """A span of the original, with whatever other edits do inside it."""

    span: Span
    precedence: int = 0
    needs: int = 0
    """What fills the hole gets brackets if it binds less tightly than this."""


class NewImport(NamedTuple):
    module: str
    name: str | None
    alias: str | None
    anchor: int | None
    """The place of the import statement that it goes beside, if there is one."""


class Helper(NamedTuple):
    """A definition that is added to the file once, below its imports, or else imported there."""

    name: str
    code: "Code"
    usual_name: str
    alone: "Code"
    """These are its name and code in a module that several files share."""


@frozen
class Code:
    parts: tuple[str | Hole, ...]
    precedence: int | None = None
    """It is None for what is not a whole expression."""
    imports: tuple[NewImport, ...] = ()
    helpers: tuple[Helper, ...] = ()


@frozen
class Edit:
    path: str
    place: int
    """The node that is edited, by `place_of`."""
    code: Code


@frozen
class Replace(Edit):
    span: Span


@frozen
class AddItem(Edit):
    """A further argument of a call, or name of an import."""

    before: int | None = None
    """The original position that a positional argument goes before. Others go last."""


@frozen
class RemoveItem(Edit):
    position: int


@frozen
class Delete(Edit):
    """A statement goes."""


@frozen
class Insert(Edit):
    """Lines go before or after a statement."""

    is_after: bool = False


@frozen
class Wrap(Edit):
    """Statements, from this one to `last`, go under the header `code`."""

    last: int


@frozen
class Transform(Edit):
    """A user's own pass over the whole text, which runs on the result of the other edits."""

    function: Callable[[str], str]


@frozen
class PageEdit(Edit):
    """A change to a file or a cell as a person reads it, for what is not Python."""

    cell: int | None
    function: Callable[[str], str]


@frozen
class Substitution:
    """A function for a `PageEdit` that is plain data, so that the cache can keep it."""

    old: str
    new: str

    def __call__(self, text: str) -> str:
        return text.replace(self.old, self.new)


@frozen
class Refusal(Edit):
    """The edit cannot be made here, so its finding becomes manual."""

    reason: str


NOTHING = Code(())


def distinct(groups: Iterable[Sequence[Edit]]) -> Collection[Edit]:
    """Return each edit object once. Hundreds of changes may share hundreds, so none is hashed."""
    found: dict[int, Edit] = {}
    for edits in groups:
        found.update(zip(map(id, edits), edits, strict=True))
    return found.values()
