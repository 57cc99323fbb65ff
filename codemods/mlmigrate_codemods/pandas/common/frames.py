"""What rules ask about frames and series, and about their labels."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mlmigrate.api import (
    Attribute,
    Call,
    Container,
    Node,
    Operation,
    Primitive,
    Project,
    Subscript,
    is_opaque,
    is_string,
)
from mlmigrate_codemods.pandas.common.facts import Axis, Kind, Labelled, Labels, Mask, common_labels
from mlmigrate_codemods.pandas.model import KEEP_LABELS, NO_COLUMNS, PICK_ROWS, TESTS


class Table(NamedTuple):
    kind: Kind = None
    rows: Labels = None
    columns: Labels = None


class _Relabelling(NamedTuple):
    """A change in place to the labels of an axis."""

    frame: Node
    labels: Labels
    replaces: bool
    """Else the axis may have either its old labels or these."""


def table(node: Node) -> Table | None:
    """Return what the frames and series that it may hold agree on."""
    facts = node.value.of(Labelled)
    if not facts or not node.imports("pandas") or node.value.of(Container):
        return None
    kinds = {fact.kind for fact in facts} - {None}
    kind = kinds.pop() if len(kinds) == 1 else None
    if any(not isinstance(f, Labelled) and f != Primitive(type(None), None) for f in node.value):
        return Table(kind)
    rows = common_labels(*(_labels_now(fact.rows, node) for fact in facts))
    return Table(kind, rows, common_labels(*(_labels_now(fact.columns, node) for fact in facts)))


def is_frame(node: Node) -> bool:
    return (table(node) or Table()).kind == "DataFrame"


def is_series(node: Node) -> bool:
    return (table(node) or Table()).kind == "Series"


def is_surely_table(node: Node) -> bool:
    """Code that also takes arrays must not be given a member that only tables have."""
    facts = [fact for fact in node.value if fact != Primitive(type(None), None)]
    return bool(facts) and all(isinstance(fact, Labelled) for fact in facts)


def may_be_array(node: Node) -> bool:
    return any(fact.as_array() for fact in node.value)


def may_be_table(node: Node) -> bool:
    """This suits a member that hardly any other library has."""
    return bool(table(node)) or (node.imports("pandas") and is_opaque(node, "pandas"))


def is_text_accessor(node: Node) -> bool:
    """`series.str`"""
    is_spelt = isinstance(node, Attribute) and node.name == "str"
    return is_spelt and node.imports("pandas") and not node.value.known


def is_mask(node: Node) -> bool:
    if node.value.of(Mask) and all(isinstance(fact, Mask | Labelled) for fact in node.value):
        return True
    origin = node.definition
    if isinstance(origin, Call):
        return origin.method in TESTS
    if isinstance(origin, Operation):
        return isinstance(origin.ast, ast.Compare) or origin.operator in ("&", "|")
    return isinstance(origin.ast, ast.UnaryOp) and isinstance(origin.ast.op, ast.Invert)


def column_of(node: Node) -> tuple[Node, Node | str] | None:
    """The frame and the column's name, if this is `df[name]` or `df.name`."""
    if isinstance(node, Attribute) and node.name not in NO_COLUMNS and is_frame(node.receiver):
        return node.receiver, repr(node.name)
    if not isinstance(node, Subscript) or isinstance(node.index.ast, ast.Slice):
        return None
    whole = None if is_mask(node.index) else table(node.receiver)
    return (node.receiver, node.index) if whole and whole.kind != "Series" else None


def _labels_now(axis: Axis, node: Node) -> Labels:
    if axis.labels is None:
        return None
    relabellings = node.project.shared(_relabellings)
    found: list[Labels] = []
    for source in axis.sources:
        changes = [c for c in relabellings.get(source, []) if _may_reach(c.frame, node)]
        found += [change.labels for change in changes]
        if not any(change.replaces and _reaches(change.frame, node) for change in changes):
            found.append(axis.labels)
    return common_labels(*found)


def _may_reach(changed: Node, node: Node) -> bool:
    """A frame as it was built is not affected by a change to one that was taken from it."""
    return not _is_as_built(node) or not set(node.origins()).isdisjoint(changed.origins())


def _reaches(changed: Node, node: Node) -> bool:
    """Tell whether `node` is surely the changed frame, or was taken from it."""
    return _is_as_built(changed) or set(node.origins()) <= set(changed.origins())


def _is_as_built(node: Node) -> bool:
    return not any(fact.is_derived for fact in node.value.of(Labelled))


def _relabellings(project: Project) -> dict[object, list[_Relabelling]]:
    found = defaultdict(list)
    nodes = (n for word in (".columns", ".index", "inplace") for n in project.mentioning(word))
    for node in dict.fromkeys(nodes):
        for axis, change in _changes_by(node):
            for source in axis.sources:
                found[source].append(change)
    return found


def _changes_by(node: Node) -> Iterator[tuple[Axis, _Relabelling]]:
    if isinstance(node, Attribute) and isinstance(node.ast.ctx, ast.Store):
        for fact in node.receiver.value.of(Labelled):
            if node.name == "columns":
                yield fact.columns, _Relabelling(node.receiver, _assigned_labels(node), True)
            elif node.name == "index":
                yield fact.rows, _Relabelling(node.receiver, None, False)
    elif isinstance(node, Call) and node.receiver and "inplace" in node.keywords:
        for fact in node.receiver.value.of(Labelled):
            if node.method in PICK_ROWS:
                yield fact.rows, _Relabelling(node.receiver, fact.rows.picked().labels, False)
            elif node.method not in KEEP_LABELS:
                yield fact.rows, _Relabelling(node.receiver, None, False)
                yield fact.columns, _Relabelling(node.receiver, None, False)


def _assigned_labels(target: Attribute) -> Labels:
    names = [name for value in target.statement.children("value") for name in value.item_sources()]
    return "text" if names and all(map(is_string, names)) else None
