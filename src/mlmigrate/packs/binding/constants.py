"""Compare an argument with a value that a table writes as code."""

import ast
from functools import cache

from mlmigrate.analysis.values import Primitive
from mlmigrate.nodes.node import Node

ANY_VALUE = "*"
TYPES = {f"<{kind.__name__}>": kind for kind in (bool, int, float, str)}


def has_value(node: Node, code: str) -> bool | None:
    """The answer is None where the value is decided at run time."""
    if code == ANY_VALUE:
        return True
    if code in TYPES:
        is_of_type = any(fact.type is TYPES[code] for fact in node.value.of(Primitive))
        return is_of_type or (False if node.value.is_certain else None)
    if is_class_code(code):
        return node.library_classes == {code[1:-1]} or None
    if node.qualname:
        return node.qualname.removeprefix("builtins.") == code
    is_negated = isinstance(node.ast, ast.UnaryOp) and isinstance(node.ast.op, ast.USub)
    if is_negated and (name := node.child("operand").qualname):
        return f"-{name}" == code or None
    constant = node.value.constant
    if constant is ...:
        constant = _literal(node.ast)
    return None if constant is ... else _is_equal(constant, _value_of(code))


def is_class_code(code: str) -> bool:
    """An example is `<acme.Client>`."""
    return code.startswith("<") and code.endswith(">") and "." in code


def sparing_others(node: Node, old: str, new: str) -> str:
    """Return the template that makes `old` `new`. A variable may get other values, which stay."""
    is_constant = _value_of(old) is not ... and new and "{value}" not in new
    is_variable = _literal(node.ast) is ... and not node.qualname
    if not (is_constant and is_variable and node.is_pure):
        return new
    return f"{new} if {{value}} {'is' if old == 'None' else '=='} {old} else {{value}}"


def is_same_code(one: str, other: str) -> bool:
    return one == other or (
        _value_of(one) is not ... and _is_equal(_value_of(one), _value_of(other))
    )


def _is_equal(one: object, other: object) -> bool:
    """A flag may be written as 0 or 1, but a fraction of 1.0 is seldom a count of 1."""
    return one == other and isinstance(one, float) == isinstance(other, float)


@cache
def _value_of(code: str) -> object:
    try:
        return _literal(ast.parse(code, mode="eval").body)
    except SyntaxError:
        return ...


def _literal(node: ast.expr) -> object:
    try:
        return ast.literal_eval(node)
    except (TypeError, ValueError):
        return ...
