"""The names that a library has lost: the generated list, rows for older ones, and advice."""

import ast
from collections.abc import Mapping, Sequence
from pathlib import Path

from packaging.version import Version

from mlmigrate.frozen import frozen
from mlmigrate.nodes.kinds import Attribute
from mlmigrate.nodes.node import Node
from mlmigrate.nodes.questions import call_of
from mlmigrate.packs.binding.callees import is_class
from mlmigrate.packs.removals import Removals
from mlmigrate.packs.rules import Match, Trigger
from mlmigrate.packs.tables.rows import Library, Terms, read_terms
from mlmigrate.packs.tables.sections import Section

KEYS = ("in", "errors", "removed", "last-seen", "advice")


@frozen
class RemovedRow:
    terms: Terms
    names: list[str]
    last_seen: str
    advice: str


def read_removed_row(row: Section, library: Library) -> RemovedRow:
    row.allow(KEYS)
    terms = read_terms(row, library, "removed")
    earlier = [name for name in library.releases if Version(name) < Version(terms.release)]
    if not earlier and "last-seen" not in row:
        row.refuse(f"no release comes before {terms.release}, so last-seen is needed")
    last_seen = row.text("last-seen") or earlier[-1]
    return RemovedRow(terms, row.names("removed"), last_seen, row.sentence("advice"))


def removals_from(
    rows: Sequence[RemovedRow], generated: Path, advice: Mapping[str, str], library: Library
) -> Removals:
    return Removals(
        library.name,
        generated if generated.is_file() else None,
        {**{name: row.advice for row in rows for name in row.names if row.advice}, **advice},
        {name: (row.last_seen, row.terms.release) for row in rows for name in row.names},
    )


class RemovedMatcher:
    def __init__(self, removals: Removals, library: Library) -> None:
        self._removals = removals
        self._library = library

    @property
    def triggers(self) -> list[Trigger]:
        owners = (name.rpartition(".") for name in self._removals.names)
        members = [
            f".{last}" for owner, _, last in owners if is_class(owner, self._library.classes)
        ]
        return [*self._removals.triggers, *members]

    def match(self, node: Node) -> Match | None:
        if not isinstance(node, Attribute) or node.import_path or node.qualname:
            return self._removals.match(node)
        if not isinstance(node.ast.ctx, ast.Load) or node.receiver.members(node.name):
            return None
        classes = node.receiver.library_classes
        own = sorted(cls for cls in classes if cls.partition(".")[0] in self._library.import_names)
        if not call_of(node) and any(cls in self._library.open_classes for cls in own):
            return None
        is_lost = own and all(f"{cls}.{node.name}" in self._removals.names for cls in own)
        return self._removals.match_member(node, own[0]) if is_lost else None
