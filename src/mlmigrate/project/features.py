"""The spellings in a file that may date it, as strings that a pack's idioms are matched against.

torch.nn.init.constant     a library's name            .item()         a method call
torch.load(weights_only=)  a keyword of its function   .sum(keepdim=)  a keyword of a method
loss.data[0]               a constant index            <f-string>      syntax

A method of what plainly came from a library is marked with that, as in `numpy::.item()`.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

from mlmigrate.rewrite.spelling import BINDERS, bound_name
from mlmigrate.source.syntax import CHILD_FIELDS, walk

OF_LIBRARY = "::"
_CHECKS_VERSION = re.compile(
    r"version|hasattr|getattr|PY[23]|_[GL][TE]_|available|\bis_\w*\d", re.I
)
_SYNTAX: dict[type, str] = {
    ast.JoinedStr: "<f-string>",
    ast.AnnAssign: "<variable annotation>",
    ast.NamedExpr: "<:=>",
    ast.Match: "<match>",
    ast.AsyncFunctionDef: "<async def>",
    ast.Nonlocal: "<nonlocal>",
    ast.YieldFrom: "<yield from>",
}
_TELLING = {ast.Import, ast.ImportFrom, ast.Name, ast.Attribute, ast.Call, ast.Subscript}
_TELLING |= {ast.BinOp, ast.arg, ast.FunctionDef, *_SYNTAX}
_BRANCHING = {ast.Try, ast.If, ast.IfExp}
_BARREN = {type(None), ast.Constant, ast.alias}
_Makers = Mapping[str, Sequence[ast.expr]]


def features(tree: ast.Module) -> dict[str, int]:
    """Return each feature with its first line.

    Code that has a fallback for another version does not count.
    """
    every: list[Any] = []
    counted: list[Any] = []
    _gather(tree, every, counted)
    imported: dict[str, str] = {}
    own: dict[str, str] = {}
    makers: dict[str, list[ast.expr]] = defaultdict(list)
    for node in every:
        kind = type(node)
        if kind is ast.Assign or kind is ast.Call:
            _note_maker(node, makers)
        elif kind is ast.Import or kind is ast.ImportFrom:
            imported |= {str(bound_name(a)): _target(node, a, is_bound=True) for a in node.names}
        elif kind in BINDERS and (name := bound_name(node)):
            own[name] = ""
    telling = [node for node in counted if type(node) in _TELLING]
    names, found = imported | own, dict[str, int]()
    for node in sorted(telling, key=attrgetter("lineno"), reverse=True):
        if type(node) is not ast.Name and type(node) is not ast.Attribute:
            for feature in _features_of(node, names, makers):
                found[feature] = node.lineno
        elif feature := _dotted(node, names):
            found[feature] = node.lineno
    own_methods = {f".{node.name}()" for node in telling if type(node) is ast.FunctionDef}
    return {feature: line for feature, line in found.items() if feature not in own_methods}


def _gather(top: ast.AST, every: list[Any], counted: list[Any]) -> None:
    """List the nodes from the last to the first. Those under a fallback are not counted."""
    pending: list[Any] = [top]
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind in _BARREN:
            continue
        if kind in _BRANCHING and node is not top and _is_portable(node):
            _gather(node, every, [])
            continue
        every.append(node)
        counted.append(node)
        for field in CHILD_FIELDS[kind]:
            value = getattr(node, field)
            if type(value) is list:
                pending += value
            else:
                pending.append(value)


def _is_portable(node: ast.AST) -> bool:
    if isinstance(node, ast.Try):
        return len(node.body) <= 3 and any(
            not isinstance(h.body[-1], ast.Raise) for h in node.handlers
        )
    test = walk(node.test) if isinstance(node, ast.If | ast.IfExp) else ()
    words = (getattr(part, "id", None) or getattr(part, "attr", "") for part in test)
    return bool(_CHECKS_VERSION.search(" ".join(words)))


def _target(statement: ast.Import | ast.ImportFrom, alias: ast.alias, is_bound: bool) -> str:
    if isinstance(statement, ast.ImportFrom):
        return "" if statement.level else f"{statement.module}.{alias.name}"
    return alias.name.partition(".")[0] if is_bound and not alias.asname else alias.name


def _features_of(node: ast.AST, names: dict[str, str], makers: _Makers) -> Iterator[str]:
    match node:
        case ast.Import() | ast.ImportFrom():
            yield from filter(None, (_target(node, alias, False) for alias in node.names))
        case ast.Call(ast.Name("super"), []):
            yield "<super()>"
        case ast.Call(function):
            if name := _dotted(function, names) or _method(function, names, makers):
                yield f"{name}()"
                yield from (f"{name}({word.arg}=)" for word in node.keywords if word.arg)
        case ast.Subscript(ast.Attribute() | ast.Call() as owner, ast.Constant(int() as index)) if (
            chain := _chain(owner)
        ):
            yield f"{chain}[{index}]"
        case ast.arg(_, ast.expr()) | ast.FunctionDef(returns=ast.expr()):
            yield "<annotation>"
        case ast.BinOp(op=ast.MatMult()):
            yield "<@>"
        case _ if type(node) in _SYNTAX:
            yield _SYNTAX[type(node)]


def _note_maker(node: ast.AST, makers: dict[str, list[ast.expr]]) -> None:
    """Note the functions that a variable gets its values from, and the classes it is tested for."""
    match node:
        case ast.Assign([ast.Name(name)], value):
            makers[name].append(value.func if isinstance(value, ast.Call) else value)
        case ast.Call(ast.Name("isinstance"), [ast.Name(name), cls]):
            makers[name].append(cls)


def _method(function: ast.expr, names: dict[str, str], makers: _Makers) -> str:
    if not isinstance(function, ast.Attribute):
        return ""
    receiver = function.value
    found: Sequence[ast.expr] = [receiver.func] if isinstance(receiver, ast.Call) else ()
    if isinstance(receiver, ast.Name):
        found = makers.get(receiver.id, ())
    libraries = {_dotted(maker, names).partition(".")[0] for maker in found}
    library = libraries.pop() if len(libraries) == 1 else ""
    mark = f"{library}{OF_LIBRARY}" if library not in ("", "builtins") else ""
    return f"{mark}.{function.attr}"


def _chain(node: ast.expr) -> str:
    """Spell a chain such as `loss.data.cpu()`, or return nothing."""
    match node:
        case ast.Attribute(owner, field) if chain := _chain(owner):
            return f"{chain}.{field}"
        case ast.Call(function, [], []) if chain := _chain(function):
            return f"{chain}()"
    return node.id if isinstance(node, ast.Name) else ""


def _dotted(node: ast.AST, names: dict[str, str]) -> str:
    if type(node) is ast.Attribute:
        owner = _dotted(node.value, names)
        return owner and f"{owner}.{node.attr}"
    if type(node) is not ast.Name:
        return ""
    if node.id in names:
        return names[node.id]
    return "" if "*" in names else f"builtins.{node.id}"
