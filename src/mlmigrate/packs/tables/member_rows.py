"""Rows for the attributes and methods that a class has renamed or lost."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from mlmigrate.frozen import frozen
from mlmigrate.nodes.kinds import Attribute
from mlmigrate.packs.binding.rewriting import holes_in
from mlmigrate.packs.rules import Match, Trigger, fix, report
from mlmigrate.packs.tables.receivers import guess_at
from mlmigrate.packs.tables.rows import COMMON_KEYS, Library, Terms, read_terms
from mlmigrate.packs.tables.sections import Section

KEYS = (*COMMON_KEYS, "class", "members", "guess", "advice")


@frozen
class MemberRow:
    terms: Terms
    classes: list[str]
    members: Mapping[str, str]
    """Each has its new name, a template with `{self}`, or nothing if it is only reported."""
    guesses: bool
    advice: str

    def match(self, node: Attribute) -> Match:
        old, new = node.name, self.members[node.name]
        if new.isidentifier():
            return fix(node, f"`{old}` is now `{new}`.", node.rename(new), safe=True)
        if new and isinstance(node.ast.ctx, ast.Load):
            is_repeated = holes_in(new).count("self") != 1
            if node.receiver.is_pure or not is_repeated:
                edit = node.replace(new, self=node.receiver)
                return fix(node, f"`{old}` is gone.", edit, safe=True)
        shown = new.replace("{self}", node.receiver.text)
        return report(node, f"`{old}` is gone. {self.advice or f'It was `{shown}`.'}")


def read_member_row(row: Section, library: Library) -> MemberRow:
    row.allow(KEYS)
    row.require("class", "members")
    members = renamed_or_listed(row, "members")
    for old, new in members.items():
        if set(holes_in(row.checked_code(new, old))) - {"self"}:
            row.refuse(f"members: {old} may use no hole but {{self}}")
    terms = read_terms(row, library, "member")
    return MemberRow(terms, row.names("class"), members, row.flag("guess"), row.sentence("advice"))


def renamed_or_listed(row: Section, key: str) -> dict[str, str]:
    """A table gives each name its successor. A list gives none, and so needs advice."""
    if row.is_table(key):
        return row.mapping(key)
    row.require("advice")
    return dict.fromkeys(row.names(key), "")


class MemberMatcher:
    def __init__(
        self, rows: Sequence[MemberRow], library: Library, spellings: Callable[[str], Iterable[str]]
    ) -> None:
        self._library = library
        self._rows: dict[str, list[tuple[MemberRow, set[str]]]] = defaultdict(list)
        for row in rows:
            classes = {other for name in row.classes for other in spellings(name)}
            for member in row.members:
                self._rows[member].append((row, classes))

    @property
    def triggers(self) -> list[Trigger]:
        return [f".{member}" for member in self._rows]

    def match(self, node: Attribute) -> Match | None:
        receiver, versions = node.receiver, node.project.ranges[self._library.name]
        if receiver.members(node.name):  # a subclass has its own
            return None
        rows = [pair for pair in self._rows[node.name] if pair[0].terms.is_due(versions)]
        for row, classes in rows:
            if classes & receiver.library_classes:
                return row.terms.applied_to(row.match(node), versions)
        for row, _ in rows:
            if row.guesses and (
                doubt := guess_at(receiver, row.classes[0], node.name, self._library)
            ):
                match = replace(row.match(node), is_safe=False, evidence=doubt)
                return row.terms.applied_to(match, versions)
        return None
