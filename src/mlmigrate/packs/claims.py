"""What earlier rules have dealt with, so that later ones can pass it over."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlmigrate.nodes import imports
from mlmigrate.nodes.kinds import Call
from mlmigrate.nodes.node import Node
from mlmigrate.nodes.project import File
from mlmigrate.packs.rules import Turn
from mlmigrate.rewrite.comma_lists import items_of
from mlmigrate.rewrite.edits import AddItem, Delete, Edit, Hole, RemoveItem, Replace, distinct
from mlmigrate.source.syntax import place_of
from mlmigrate.source.text import Span


class Claim(NamedTuple):
    visited: Node
    """This is what the rule was given."""
    found: Node
    """This is where its finding is."""
    edits: Sequence[Edit]
    turn: Turn


class Claims:
    def __init__(self, file: File, claims: Sequence[Claim]) -> None:
        self._file = file
        self._claims = claims
        # That a call's arguments no longer bind says nothing about the name that it calls.
        self._found = {c.found if c.turn is Turn.GENERATED else _named(c.found) for c in claims}
        self._seen = {node for claim in claims for node in (claim.visited, claim.found)}
        self._reported = {_named(claim.found) for claim in claims if not claim.edits}
        edits = distinct(claim.edits for claim in claims)
        self._edits = [edit for edit in edits if edit.path == file.path]
        self._rewritten = [span for edit in self._edits for span in self._lost_text(edit)]

    def has_seen(self, call: Call) -> bool:
        """Tell whether a rule had anything at all to say about the call."""
        return call in self._seen

    def cover_call(self, call: Call, successor: str = "") -> bool:
        """Tell whether the call is reported, goes, or gets another name than its `successor`."""
        if call.function in self._reported or self._loses(self._file.syntax.span(call.ast).end - 1):
            return True
        word = call.function.text.rpartition(".")[2].strip()
        end = self._file.syntax.span(call.function.ast).end
        renames = (e for e in self._edits if isinstance(e, Replace) and e.span.end == end)
        expected = (word, successor.rpartition(".")[2] or word, None)
        return any(_last_word(edit) not in expected for edit in renames)

    def cover_argument(self, value: Node) -> bool:
        """Tell whether the argument is reported, goes, or gets another name or place."""
        call = value.parent
        if value in self._reported or not isinstance(call, Call) or value.path != self._file.path:
            return value in self._reported or value in self._seen
        keywords = (word for word in call.ast.keywords if word.value is value.ast)
        if keyword := next(keywords, None):
            return self._loses(self._file.syntax.span(keyword).start)
        return any(
            _moves_positional(edit, value, is_about_call=claim.found == call)
            for claim in self._claims
            for edit in claim.edits
            if edit.path == call.path
        )

    def _loses(self, offset: int) -> bool:
        return any(span.start <= offset < span.end for span in self._rewritten)

    def cover(self, node: Node) -> bool:
        """Tell whether a name is reported or rewritten."""
        whole = [node]
        while node.import_path and isinstance(whole[-1].parent.ast, ast.Attribute):
            whole.append(whole[-1].parent)
        if self._found.intersection(whole) or self._is_rewritten(node):
            return True
        if isinstance(node.ast, ast.Name) and (alias := imports.alias_behind(node)):
            return self._is_rewritten(alias) and not _is_dotted(alias)
        if not isinstance(node.ast, ast.alias) or imports.is_exported(node):
            return False
        # An import goes with its last use. `import a.b` does not, as its uses are those of `a`.
        uses = [] if _is_dotted(node) else imports.local_uses(node)
        return bool(uses) and all(map(self._is_rewritten, uses))

    def cover_import(self, node: Node) -> bool:
        """Whether a dotted name comes to mean something else, as the import behind it changes."""
        alias = imports.alias_behind(node) if node.import_path else None
        return alias is not None and self._is_rewritten(alias) and not _is_dotted(alias)

    def _is_rewritten(self, node: Node) -> bool:
        """Tell whether any word of a dotted name goes."""
        syntax = self._file.syntax
        start, end = syntax.span(node.ast)
        if isinstance(node.ast, ast.Attribute) and not node.import_path:
            start = end - len(node.ast.attr)
        return any(span.overlaps(Span(start, end)) for span in self._rewritten)

    def _lost_text(self, edit: Edit) -> Iterator[Span]:
        syntax = self._file.syntax
        if isinstance(edit, Delete):
            yield syntax.span(syntax.at(edit.place))
        elif isinstance(edit, RemoveItem):
            yield syntax.span(items_of(syntax.at(edit.place))[edit.position])
        elif isinstance(edit, Replace):
            position = edit.span.start
            holes = sorted(part.span for part in edit.code.parts if isinstance(part, Hole))
            for hole in filter(edit.span.holds, holes):
                yield from [Span(position, hole.start)] if position < hole.start else []
                position = max(position, hole.end)
            yield from [Span(position, edit.span.end)] if position < edit.span.end else []


def _moves_positional(edit: Edit, argument: Node, is_about_call: bool) -> bool:
    call = argument.parent.ast
    if isinstance(edit, Replace) and edit.place == place_of(argument.ast):
        return is_about_call or any(str(part).endswith("=") for part in edit.code.parts[:1])
    if isinstance(edit, RemoveItem) and edit.place == place_of(call):
        return edit.position <= list(call.args).index(argument.ast)
    return isinstance(edit, AddItem) and edit.place == place_of(call) and edit.before is not None


def _named(node: Node) -> Node:
    return node.function if isinstance(node, Call) else node


def _last_word(edit: Replace) -> str | None:
    """The result is None where the new code ends with some of the old."""
    last = edit.code.parts[-1] if edit.code.parts else ""
    return last.rpartition(".")[2] if isinstance(last, str) else None


def _is_dotted(alias: Node) -> bool:
    return imports.binds_top(alias) and "." in alias.ast.name
