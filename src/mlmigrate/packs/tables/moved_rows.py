"""Rows for names that moved: `moved`, or `from`, `to` and `names`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from mlmigrate.frozen import frozen
from mlmigrate.nodes.node import Node
from mlmigrate.packs.moves import Moves
from mlmigrate.packs.rules import Match, Trigger
from mlmigrate.packs.tables.rows import COMMON_KEYS, Library, Terms, read_terms
from mlmigrate.packs.tables.sections import Section

KEYS = (*COMMON_KEYS, "moved", "from", "to", "names")


@frozen
class MovedRow:
    terms: Terms
    names: Mapping[str, str | None]
    """The new name or expression for each old name. None keeps a name out of its module's move."""


def read_moved_row(row: Section, library: Library) -> MovedRow:
    row.allow(KEYS)
    if "silent" in row:
        row.refuse("a name that moved cannot be silent")
    names: dict[str, str | None] = {
        old: row.checked_code(new, old) or None for old, new in row.mapping("moved").items()
    }
    if any(key in row for key in ("from", "to", "names")):
        row.require("from", "to", "names")
        pairs = [name.partition(":") for name in row.names("names")]
        for module in row.names("from"):
            names |= {f"{module}.{old}": f"{row.text('to')}.{new or old}" for old, _, new in pairs}
    return MovedRow(read_terms(row, library, "moved"), names)


def moves_of(rows: Sequence[MovedRow], library: Library) -> Moves:
    by_release: dict[str, dict[str, str | None]] = defaultdict(dict)
    for row in rows:
        by_release[row.terms.release] |= row.names
    return Moves(library.name, by_release, library.kept.has_name)


class MovedMatcher:
    def __init__(self, rows: Sequence[MovedRow], library: Library) -> None:
        self._library = library
        self._terms = {old: row.terms for row in rows for old in row.names}
        self._moves = moves_of(rows, library)

    @property
    def triggers(self) -> list[Trigger]:
        return self._moves.triggers

    def match(self, node: Node) -> Match | None:
        match = self._moves.match(node)
        if match is None:
            return None
        terms = self._terms[self._moves.row_at(node)]
        return terms.applied_to(match, node.project.ranges[self._library.name])
