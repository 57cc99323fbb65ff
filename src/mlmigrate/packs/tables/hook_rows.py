"""Rows for methods that subclasses override, and that the library no longer calls by that name."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from mlmigrate.frozen import frozen
from mlmigrate.nodes.kinds import Attribute, Call, Function
from mlmigrate.nodes.node import Node
from mlmigrate.packs.rules import Match, Trigger, fix, report
from mlmigrate.packs.tables.member_rows import renamed_or_listed
from mlmigrate.packs.tables.rows import COMMON_KEYS, Library, Terms, read_terms
from mlmigrate.packs.tables.sections import Section

KEYS = (*COMMON_KEYS, "class", "hooks", "advice")


@frozen
class HookRow:
    terms: Terms
    classes: list[str]
    hooks: Mapping[str, str]
    """Each has its new name, or nothing if it is only reported."""
    advice: str


def read_hook_row(row: Section, library: Library) -> HookRow:
    row.allow(KEYS)
    row.require("class", "hooks")
    hooks = renamed_or_listed(row, "hooks")
    if not all(new.isidentifier() for new in hooks.values() if new):
        row.refuse("hooks: each new name must be a method's name")
    return HookRow(
        read_terms(row, library, "hook"), row.names("class"), hooks, row.sentence("advice")
    )


class HookMatcher:
    triggers: Sequence[Trigger] = (ast.FunctionDef,)

    def __init__(
        self, rows: Sequence[HookRow], library: Library, spellings: Callable[[str], Iterable[str]]
    ) -> None:
        self._library = library
        self._rows: dict[str, list[tuple[HookRow, set[str]]]] = defaultdict(list)
        for row in rows:
            classes = {other for name in row.classes for other in spellings(name)}
            for hook in row.hooks:
                self._rows[hook].append((row, classes))

    def match(self, method: Function) -> Match | None:
        if method.name not in self._rows or not isinstance(method.parent.ast, ast.ClassDef):
            return None
        versions = method.project.ranges[self._library.name]
        for row, classes in self._rows[method.name]:
            if row.terms.is_due(versions) and classes.intersection(method.parent.library_bases):
                match = _match(method, row, classes)
                # A method that nothing calls raises nothing.
                return match and row.terms.applied_to(replace(match, impact="numbers"), versions)
        return None


def _match(method: Function, row: HookRow, classes: set[str]) -> Match | None:
    old, new = method.name, row.hooks[method.name]
    if not new:
        return report(method, f"`{old}` is no longer called. {row.advice}")
    if method.parent.members(new):  # the project calls the old method itself
        return None
    # Every override and every mention is renamed at once, as they refer to each other.
    named = [node for node in method.project.mentioning(old) if _names(node, old, classes, new)]
    edits = [node.rename(new) for node in named]
    return fix(method, f"`{old}` is no longer called; the hook is `{new}` now.", *edits, safe=True)


def _names(node: Node, old: str, classes: set[str], new: str) -> bool:
    """Tell whether the node defines or mentions the hook, in a class that has only its old name."""
    if isinstance(node, Function) and node.name == old:
        owner: Node | None = node.parent
    elif isinstance(node, Attribute) and node.name == old:
        owner = _owner(node.receiver)
    else:
        return False
    return bool(owner and classes.intersection(owner.library_bases) and not owner.members(new))


def _owner(receiver: Node) -> Node | None:
    if isinstance(receiver, Call) and receiver.qualname == "builtins.super":
        return next((n for n in receiver.ancestors if isinstance(n.ast, ast.ClassDef)), None)
    return receiver
