"""Whether a file still has the meaning that Python 2 gave it."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import wraps

from mlmigrate.api import Call, Match, Node, Project

_Matcher = Callable[[Call], Match | None]

_NEWER_SYNTAX = (
    ast.AnnAssign | ast.AsyncFunctionDef | ast.JoinedStr | ast.MatMult | ast.NamedExpr
) | (ast.Nonlocal | ast.YieldFrom)


def module_of(node: Node) -> Node:
    return [node, *node.ancestors][-1]


def has_future(node: Node, feature: str) -> bool:
    return any(
        isinstance(statement, ast.ImportFrom)
        and statement.module == "__future__"
        and any(alias.name == feature for alias in statement.names)
        for statement in module_of(node).ast.body
    )


def is_python2(node: Node) -> bool:
    """The range says so, and the file holds nothing that Python 2 would have refused."""
    if not node.project.ranges["python"].starts_before("3.0"):
        return False
    verdicts = node.project.shared(_verdicts)
    if node.path not in verdicts:
        # The syntax stage writes `print(..., end=' ')` itself.
        had_old_syntax = node.has_old_syntax or node.project.ranges["python"].is_recorded
        may_call_print = had_old_syntax or has_future(node, "print_function")
        nodes = ast.walk(module_of(node).ast)
        verdicts[node.path] = not any(_needs_python3(inner, may_call_print) for inner in nodes)
    return verdicts[node.path]


def is_surely_python2(node: Node) -> bool:
    """Tell whether the version is settled, so that a mere suspicion is worth a report."""
    return is_python2(node) and not may_be_python3(node)


def may_be_python3(node: Node) -> bool:
    """`async` as a name is old syntax too, but Python 3.6 still took it."""
    if node.project.ranges["python"].latest.major == 2:
        return False
    return not node.has_old_syntax or node.path in node.project.shared(_naming_async)


def moot_on_python3(matcher: _Matcher) -> _Matcher:
    """The finding supposes what a value was in Python 2, which code that ran on 3 has disproved."""

    @wraps(matcher)
    def marked(call: Call) -> Match | None:
        match = matcher(call)
        return match and replace(match, holds_before="3.0")

    return marked


def _naming_async(project: Project) -> set[str]:
    return {name.path for name in project.mentioning("async_", ast.Name)}


def _verdicts(_: Project) -> dict[str, bool]:
    return {}


def _needs_python3(node: ast.AST, may_call_print: bool) -> bool:
    match node:
        case ast.Call(ast.Name("print"), _, [_, *_]):
            return not may_call_print
        case ast.Call(ast.Name("super"), []) | ast.Starred(_, ast.Store()):
            return True
        case ast.arg(_, ast.expr()) | ast.FunctionDef(returns=ast.expr()):
            return True
        case ast.arguments(kwonlyargs=[_, *_]) | ast.Raise(cause=ast.expr()):
            return True
    return isinstance(node, _NEWER_SYNTAX)
