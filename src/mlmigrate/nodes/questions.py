"""Small questions about a node that rules of every pack ask."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from mlmigrate.analysis.values import Array, Primitive, Unknown
from mlmigrate.nodes.kinds import Attribute, Call
from mlmigrate.nodes.node import Node, file_of
from mlmigrate.nodes.project import Project, files_of
from mlmigrate.source.syntax import Syntax


def call_of(function: Node) -> Call | None:
    """Return the call whose callee this is."""
    call = function.parent
    return call if isinstance(call, Call) and call.function == function else None


def attribute_on(node: Node) -> str | None:
    """Return `name` where the node stands in `node.name`."""
    return node.parent.name if isinstance(node.parent, Attribute) else None


def method_called_on(node: Node) -> Call | None:
    """Return the call where the node stands in `node.method(...)`."""
    return call_of(node.parent) if attribute_on(node) else None


def members_used(node: Node) -> set[str]:
    """Return the attributes and methods that any code takes from this object."""
    return {name for use in node.uses() if (name := attribute_on(use))}


def has_crashed(node: Node) -> bool:
    """Tell whether `migrate run` has met an error in it. As `only_if`, it spares plain runs."""
    return bool(node.errors)


def is_discarded(node: Node) -> bool:
    """Tell whether the expression is a whole statement, so that nothing takes its value."""
    return isinstance(node.parent.ast, ast.Expr)


def is_in_annotation(node: Node) -> bool:
    return any(
        part in (*whole.children("annotation"), *whole.children("returns"))
        for part, whole in pairwise([node, *node.ancestors])
    )


def is_string(node: Node) -> bool:
    """Tell whether all that the node is known to hold is text."""
    return {fact.type for fact in node.value.only(Primitive)} == {str}


def is_opaque(node: Node, *libraries: str) -> bool:
    """Tell whether nothing is known of it, except perhaps that one of these libraries made it."""
    unknowns = node.value.of(Unknown)
    return not node.value.known and all(fact.may_come_from(*libraries) for fact in unknowns)


def is_project_member(node: Node, name: str) -> bool:
    """Tell whether the project gives any object of its own a method or a field of this name."""
    return name in node.project.shared(_own_members)


def _own_members(project: Project) -> set[str]:
    return {name for file in files_of(project) for name in _members_in(file.syntax)}


def _members_in(syntax: Syntax) -> Iterator[str]:
    yield from (field.attr for field in syntax.of_class(ast.Attribute) if _is_stored(field))
    variables = [(name, name.id) for name in syntax.of_class(ast.Name) if _is_stored(name)]
    functions = [(function, function.name) for function in syntax.of_class(ast.FunctionDef)]
    for node, name in (*variables, *functions):
        if isinstance(syntax.parents[syntax.statement_of(node)], ast.ClassDef):
            yield name
    for call in syntax.of_class(ast.Call) if "namedtuple" in syntax.text else ():
        if ast.unparse(call.func).endswith("namedtuple") and call.args[1:]:
            yield from re.findall(r"\w+", ast.unparse(call.args[1]))


def _is_stored(node: ast.Name | ast.Attribute | ast.Subscript) -> bool:
    return isinstance(node.ctx, ast.Store)


def arrays_of(node: Node, cls: str) -> list[Array]:
    """Return the arrays of this class that it may hold, unless it may hold something else."""
    views = [fact.as_array() for fact in node.value if cls in fact.library_classes]
    rivals = [*node.value.known, *(fact for fact in node.value.of(Unknown) if fact.is_native)]
    has_rival = any(cls not in fact.library_classes for fact in rivals)
    return [] if has_rival else [view for view in views if view]


def provenance(node: Node) -> str:
    """Return evidence for a finding: "`loss` comes from `F.nll_loss(...)` at train.py:41"."""
    origins = [origin for origin in node.origins() if origin != node]
    origins.sort(key=lambda origin: not any(fact.as_array() for fact in origin.value.known))
    return f"`{node.text}` comes from `{origins[0].text}` at {origins[0].where}" if origins else ""


def start_of(node: Node) -> tuple[int, int]:
    """Return the line and column at which the node starts."""
    return node.ast.lineno, node.ast.col_offset


def end_of(node: Node) -> tuple[int, int]:
    """Return the line and column at which the node, and so its evaluation, ends."""
    return node.ast.end_lineno, node.ast.end_col_offset


def reading_order(node: Node) -> tuple[str, int, int]:
    """Return a key that sorts nodes by file and position."""
    return node.path, *start_of(node)


def item_assignments(module: Node) -> Iterator[Node]:
    """Yield the statements `x[i] = y` and `x[i] += y` of a file, for a rule's `only_at`."""
    file = file_of(module)
    for item in file.syntax.of_class(ast.Subscript):
        statement = file.syntax.parents[item]
        if _is_stored(item) and isinstance(statement, ast.Assign | ast.AugAssign):
            yield file.node(statement)
