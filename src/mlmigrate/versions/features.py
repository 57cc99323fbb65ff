"""The spellings in a file that may date it, as strings that a pack's idioms are matched against.

torch.nn.init.constant     a library's name            .item()         a method call
torch.load(weights_only=)  a keyword of its function   .sum(keepdim=)  a keyword of a method
loss.data[0]               a constant index            <f-string>      syntax
"""

import ast
import re
from collections.abc import Iterator

from mlmigrate.rewrite.spelling import bound_name

_CHECKS_VERSION = re.compile(
    r"version|hasattr|getattr|PY[23]|_[GL][TE]_|available|\bis_\w*\d", re.I
)
_SYNTAX: dict[type, str] = {
    ast.JoinedStr: "<f-string>",
    ast.AnnAssign: "<variable annotation>",
    ast.NamedExpr: "<:=>",
    ast.Match: "<match>",
    ast.AsyncFunctionDef: "<async def>",
    ast.MatMult: "<@>",
    ast.Nonlocal: "<nonlocal>",
    ast.YieldFrom: "<yield from>",
}


def features(tree: ast.Module) -> dict[str, int]:
    """With the first line of each. Code that has a fallback for another version does not count."""
    names: dict[str, str] = {}
    bound = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names |= {str(bound_name(a)): _target(node, a, is_bound=True) for a in node.names}
        elif not isinstance(node, ast.alias):
            bound.add(bound_name(node))
    names |= {name: "" for name in bound if name}
    found: dict[str, int] = {}
    pending: list[tuple[ast.AST, int]] = [(tree, 1)]
    while pending:
        node, line = pending.pop()
        line = getattr(node, "lineno", line)
        for feature in _features_of(node, names):
            found[feature] = min(line, found.get(feature, line))
        if not _is_portable(node):
            pending += ((child, line) for child in ast.iter_child_nodes(node))
    return found


def _is_portable(node: ast.AST) -> bool:
    if isinstance(node, ast.Try):
        return len(node.body) <= 3 and any(
            not isinstance(h.body[-1], ast.Raise) for h in node.handlers
        )
    return isinstance(node, ast.If | ast.IfExp) and bool(
        _CHECKS_VERSION.search(ast.unparse(node.test))
    )


def _target(statement: ast.Import | ast.ImportFrom, alias: ast.alias, is_bound: bool) -> str:
    if isinstance(statement, ast.ImportFrom):
        return "" if statement.level else f"{statement.module}.{alias.name}"
    return alias.name.partition(".")[0] if is_bound and not alias.asname else alias.name


def _features_of(node: ast.AST, names: dict[str, str]) -> Iterator[str]:
    match node:
        case ast.Import() | ast.ImportFrom():
            yield from filter(None, (_target(node, alias, False) for alias in node.names))
        case ast.Name() | ast.Attribute() if dotted := _dotted(node, names):
            yield dotted
        case ast.Call(ast.Name("super"), []):
            yield "<super()>"
        case ast.Call(function):
            method = f".{function.attr}" if isinstance(function, ast.Attribute) else ""
            if name := _dotted(function, names) or method:
                yield f"{name}()"
                yield from (f"{name}({word.arg}=)" for word in node.keywords if word.arg)
        case ast.Subscript(ast.Attribute() | ast.Call() as owner, ast.Constant(int() as index)) if (
            chain := _chain(owner)
        ):
            yield f"{chain}[{index}]"
        case ast.arg(_, ast.expr()) | ast.FunctionDef(returns=ast.expr()):
            yield "<annotation>"
        case _ if type(node) in _SYNTAX:
            yield _SYNTAX[type(node)]


def _chain(node: ast.expr) -> str:
    """As in `loss.data.cpu()`."""
    match node:
        case ast.Attribute(owner, field) if chain := _chain(owner):
            return f"{chain}.{field}"
        case ast.Call(function, [], []) if chain := _chain(function):
            return f"{chain}()"
    return node.id if isinstance(node, ast.Name) else ""


def _dotted(node: ast.AST, names: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        owner = _dotted(node.value, names)
        return owner and f"{owner}.{node.attr}"
    if not isinstance(node, ast.Name):
        return ""
    return names.get(node.id, "" if "*" in names else f"builtins.{node.id}")
