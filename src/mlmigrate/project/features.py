"""The spellings in a file that may date it, as strings that a pack's idioms are matched against.

torch.nn.init.constant     a library's name            .item()         a method call
torch.load(weights_only=)  a keyword of its function   .sum(keepdim=)  a keyword of a method
loss.data[0]               a constant index            <f-string>      syntax

A method of what plainly came from a library is marked with that, as in `numpy::.item()`.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from mlmigrate.rewrite.spelling import BINDERS, bound_name
from mlmigrate.source.syntax import Syntax, walk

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
_TELLING = [*_SYNTAX, ast.FunctionDef, ast.arg, ast.Import, ast.ImportFrom, ast.BinOp]
_TELLING += [ast.Subscript, ast.Call, ast.Attribute, ast.Name]  # the longest spelling is cited
_BRANCHING = (ast.Try, ast.If, ast.IfExp)


class _Makers:
    """The functions that a file's variables get their values from, and the classes tested for."""

    def __init__(self, syntax: Syntax) -> None:
        self._parents = syntax.parents
        self._anywhere: dict[str, list[ast.expr]] = defaultdict(list)
        self._in_branch: dict[str, dict[ast.AST, ast.expr]] = defaultdict(dict)
        for node in _of_classes(syntax, (ast.Assign, ast.Call)):
            match node:
                case ast.Assign([ast.Name(name)], ast.Call(maker) | maker):
                    self._anywhere[name].append(maker)
                case ast.Call(ast.Name("isinstance"), [ast.Name(name), cls]):
                    self._anywhere[name].append(cls)
                    if isinstance(branch := syntax.parents[node], ast.If):
                        self._in_branch[name] |= dict.fromkeys(branch.body, cls)

    def of(self, variable: ast.Name) -> Sequence[ast.expr]:
        """Under `if isinstance(variable, cls)`, only that class counts."""
        tested = self._in_branch.get(variable.id, {})
        node: ast.AST | None = variable
        while tested and node:
            if node in tested:
                return [tested[node]]
            node = self._parents.get(node)
        return self._anywhere.get(variable.id, ())


def features(syntax: Syntax) -> dict[str, int]:
    """Return each feature with its first line.

    Code that has a fallback for another version does not count.
    """
    branches = _of_classes(syntax, _BRANCHING)
    portable = {node for branch in filter(_is_portable, branches) for node in walk(branch)}
    telling = [node for node in _of_classes(syntax, _TELLING) if node not in portable]
    names, makers, found = _meanings(syntax), _Makers(syntax), dict[str, int]()
    for node in sorted(telling, key=attrgetter("lineno"), reverse=True):
        if type(node) is not ast.Name and type(node) is not ast.Attribute:
            for feature in _features_of(node, names, makers):
                found[feature] = node.lineno
        elif feature := _dotted(node, names):
            found[feature] = node.lineno
    own_methods = {f".{node.name}()" for node in telling if type(node) is ast.FunctionDef}
    return {feature: line for feature, line in found.items() if feature not in own_methods}


def _of_classes(syntax: Syntax, kinds: Iterable[Any]) -> list[Any]:
    return [node for kind in kinds for node in syntax.of_class(kind)]


def _meanings(syntax: Syntax) -> dict[str, str]:
    """Return what each imported name means, and nothing for each that the file binds itself."""
    aliases = syntax.of_class(ast.alias)
    imported = {
        str(bound_name(alias)): _target(syntax.parents[alias], alias, is_bound=True)
        for alias in reversed(aliases)
    }
    binders = _of_classes(syntax, BINDERS - {ast.alias})
    return imported | dict.fromkeys(filter(None, map(bound_name, binders)), "")


def _is_portable(node: ast.AST) -> bool:
    if isinstance(node, ast.Try):
        return len(node.body) <= 3 and any(
            not isinstance(h.body[-1], ast.Raise) for h in node.handlers
        )
    test = walk(node.test) if isinstance(node, ast.If | ast.IfExp) else ()
    words = (getattr(part, "id", None) or getattr(part, "attr", "") for part in test)
    return bool(_CHECKS_VERSION.search(" ".join(words)))


def _target(statement: ast.AST, alias: ast.alias, is_bound: bool) -> str:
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


def _method(function: ast.expr, names: dict[str, str], makers: _Makers) -> str:
    if not isinstance(function, ast.Attribute):
        return ""
    receiver = function.value
    found: Sequence[ast.expr] = [receiver.func] if isinstance(receiver, ast.Call) else ()
    if isinstance(receiver, ast.Name):
        found = makers.of(receiver)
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
