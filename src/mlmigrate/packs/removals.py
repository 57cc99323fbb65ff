"""A generated table of the names that a library has lost, and the finding at a use of one."""

import ast
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from mlmigrate.analysis.values import NONE
from mlmigrate.nodes import imports
from mlmigrate.nodes.kinds import Attribute, Subscript
from mlmigrate.nodes.node import Node
from mlmigrate.nodes.questions import is_in_annotation
from mlmigrate.packs.rules import Listed, Match, Trigger, fix, report
from mlmigrate.ranges import Range
from mlmigrate.rewrite.edits import Edit

_MISSING_NAME = (
    "AttributeError: module '{}' has no attribute ...",
    "ModuleNotFoundError: No module named '{}...'",
)
_ANNOTATION = "`{}` is gone, and serves only in an annotation."


def missing_name_errors(import_names: Iterable[str]) -> list[str]:
    return [text.format(top) for top in import_names for text in _MISSING_NAME]


class Removal(NamedTuple):
    name: str
    last_seen: str
    gone_in: str
    is_stub: bool
    """It can still be imported, but only raises."""


class Removals:
    """`table` is written by scripts/removed_names.py. `advice` says what to do about some names.

    `older` adds names that went before the first release of the table, with their last release.
    """

    def __init__(
        self,
        pack: str,
        table: Path | None,
        advice: Mapping[str, str] | None = None,
        older: Mapping[str, tuple[str, str]] | None = None,
    ) -> None:
        self._pack = pack
        self._table = table
        self._advice = advice or {}
        self._older = older or {}
        self._covering = cache(self._find_covering)

    @cached_property
    def _rows(self) -> dict[str, str]:
        """The other columns of each name, unparsed, since few are ever asked for."""
        rows = {name: "\t".join(releases) for name, releases in self._older.items()}
        lines = self._table.read_text("utf-8").splitlines() if self._table else ()
        rows.update(line.partition("\t")[::2] for line in lines if not line.startswith("#"))
        return rows

    def _row(self, name: str) -> Removal:
        last_seen, gone_in, *marks = self._rows[name].split("\t")
        return Removal(name, last_seen, gone_in, "stub" in marks)

    @property
    def names(self) -> Collection[str]:
        return self._rows.keys()

    @cached_property
    def triggers(self) -> list[Trigger]:
        tops = {name.partition(".")[0] for name in self._rows}
        return [Listed(tops, self._covering)]

    def members(self, cls: str) -> list[Trigger]:
        """Triggers for what a class has lost. The pack decides whose instance a receiver is."""
        return [name.removeprefix(cls) for name in self._rows if name.startswith(f"{cls}.")]

    @cached_property
    def last_words(self) -> frozenset[str]:
        """These serve to pass over most attributes before working out whose they are."""
        return frozenset(name.rpartition(".")[2] for name in self._rows)

    def find(self, path: str, versions: Range) -> Removal | None:
        """The first part of a dotted name that the target lacks."""
        for row in self._covering(path):
            if versions.reaches(row.gone_in):
                return row
        return None

    def _find_covering(self, path: str) -> list[Removal]:
        parts = path.split(".")
        starts = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
        rows = (self._row(start) for start in starts if start in self._rows)
        # A stub may share its name with a module that is still there.
        return [row for row in rows if not row.is_stub or row.name == path]

    def match(self, node: Node) -> Match | None:
        """The node is an import, or a mention of a library's name."""
        path = node.import_path or imports.relayed_path(node) or ""
        row = self.find(path, node.project.ranges[self._pack])
        if row is None:
            return None
        if isinstance(node.ast, ast.alias):
            return self._at_import(node, row, path)
        is_first = path == row.name or isinstance(node.ast, ast.Name)  # of the dotted name's parts
        root = next(inner for inner in node.walk() if isinstance(inner.ast, ast.Name))
        is_optional = NONE in root.value  # as after `except ImportError: name = None`
        if not is_first or is_optional or not isinstance(node.ast.ctx, ast.Load):
            return None
        whole = _whole_name(node)
        if row.is_stub and whole != node:  # as in `find`, it is the module of that name
            return None
        if is_in_annotation(node):
            return fix(node, _ANNOTATION.format(row.name), _untyped(whole), safe=True)
        return self._report(node, row, whole.import_path or path)

    def match_member(self, node: Attribute, cls: str) -> Match | None:
        path = f"{cls}.{node.name}"
        row = self.find(path, node.project.ranges[self._pack])
        return self._report(node, row, path) if row and isinstance(node.ast.ctx, ast.Load) else None

    def _at_import(self, alias: Node, row: Removal, path: str) -> Match:
        if imports.binds_top(alias) and "." in row.name:  # each use has a finding of its own
            return fix(alias, f"`{row.name}` is gone.", imports.drop(alias), safe=True)
        uses = imports.local_uses(alias)
        is_needed = imports.is_exported(alias) or not all(map(is_in_annotation, uses))
        if is_needed and (deferral := imports.deferral(alias)):
            message = f"`{row.name}` is gone, so only the branch that needs it imports it now."
            return fix(alias, message, *deferral, safe=False)
        if alias.ast.name == "*" or is_needed or imports.may_be_looked_up(alias):
            return self._report(alias, row, path)
        if uses:
            edits = (_untyped(_whole_name(use)) for use in uses)
            return fix(alias, _ANNOTATION.format(row.name), imports.drop(alias), *edits, safe=True)
        message = f"`{row.name}` is gone, and this import is unused."
        return fix(alias, message, imports.drop(alias), safe=True)

    def advice_for(self, path: str, row: Removal) -> str:
        """The advice for the longest start of the name that has some."""
        known = (name for name in self._advice if f"{path}.".startswith(f"{name}."))
        if advice := self._advice.get(max(known, key=len, default="")):
            return advice
        source = f"{self._pack} {row.last_seen}"
        if "._" in row.name:
            return f"It was private, so nothing replaces it: copy it from {source}."
        copying = f"If you need what it did, copy it from {source}."
        if near := self._near.get(row.name):
            return f"migrate knows no successor. Spelt like it today: {near}. {copying}"
        return f"migrate knows no successor. {copying}"

    @cached_property
    def _near(self) -> dict[str, str]:
        """scripts/near_names.py writes these beside the table."""
        table = self._table and self._table.with_name("near.tsv")
        lines = table.read_text("utf-8").splitlines()[1:] if table and table.is_file() else []
        return {name: f"`{'`, `'.join(near)}`" for name, *near in map(str.split, lines)}

    def cause_of(self, row: Removal) -> str:
        """What one submodule has lost is one matter, unless the table has a word on the name."""
        owner = row.name.rpartition(".")[0]
        if "." in owner and row.name not in self._advice:
            return f"`{owner}` has lost names that the code uses."
        return f"`{row.name}` is gone."

    def _report(self, node: Node, row: Removal, path: str) -> Match:
        advice = self.advice_for(path, row)
        state = "only raises an error now" if row.is_stub else "is gone"
        evidence = f"{self._pack} {row.last_seen} has it, and {row.gone_in} does not"
        return report(node, f"`{row.name}` {state}. {advice}", evidence, cause=self.cause_of(row))


def _whole_name(part: Node) -> Node:
    while isinstance(part.parent, Attribute):
        part = part.parent
    return part


def _untyped(name: Node) -> Edit:
    """`Any` takes no parameters, so `Lost[int]` goes as a whole."""
    is_generic = isinstance(name.parent, Subscript) and name.parent.receiver == name
    return (name.parent if is_generic else name).rename("typing.Any")
