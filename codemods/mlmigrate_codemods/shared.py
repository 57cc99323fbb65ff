"""Small questions that every pack asks."""

from mlmigrate.api import Attribute, Call, Node, Primitive


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def call_of(function: Node) -> Call | None:
    """The call that it is the callee of."""
    call = function.parent
    return call if isinstance(call, Call) and call.function == function else None


def attribute_on(node: Node) -> str | None:
    """`name` where the node stands in `node.name`."""
    return node.parent.name if isinstance(node.parent, Attribute) else None


def method_called_on(node: Node) -> Call | None:
    return call_of(node.parent) if attribute_on(node) else None


def is_string(node: Node) -> bool:
    return {fact.type for fact in node.value.only(Primitive)} == {str}


def start_of(node: Node) -> tuple[int, int]:
    return node.ast.lineno, node.ast.col_offset


def end_of(node: Node) -> tuple[int, int]:
    """Also where its evaluation ends."""
    return node.ast.end_lineno, node.ast.end_col_offset


def reading_order(node: Node) -> tuple[str, int, int]:
    return node.path, *start_of(node)
