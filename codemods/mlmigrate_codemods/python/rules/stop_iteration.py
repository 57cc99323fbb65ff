import ast

from mlmigrate.api import Match, Node, fix, report, rule
from mlmigrate_codemods.python.common.nodes import callee

_MESSAGE = "`StopIteration` in a generator is an error now."


@rule(
    "python/stop-iteration",
    on=[ast.Raise, "builtins.next()", ".next()"],
    changed="3.7",
    errors=["RuntimeError: generator raised StopIteration"],
)
def stop_iteration(node: Node) -> Match | None:
    """End a generator with `return`, also where `next` runs out in a `while True` loop.

     def first(items):
         for item in items:
             yield item
    -        raise StopIteration
    +        return
    """
    is_raise = isinstance(node.ast, ast.Raise)
    if not (_raises_stop(node) if is_raise else _may_run_out(node)):
        return None
    function = node.scope
    yields = (n for n in function.walk() if isinstance(n.ast, ast.Yield | ast.YieldFrom))
    if not any(n.scope == function for n in yields) or _is_caught(node) or _is_context(function):
        return None
    if is_raise:
        return fix(node, _MESSAGE, node.replace("return"), safe=True)
    statement = node.statement
    is_simple = isinstance(statement.ast, ast.Assign | ast.Expr | ast.AugAssign)
    if not is_simple or statement.ast.end_lineno > statement.ast.lineno:
        return report(node, f"{_MESSAGE} Catch it here and return.")
    template = "try:\n    {line}\nexcept StopIteration:\n    return"
    edits = statement.insert_before(template, line=statement), statement.delete()
    return fix(node, _MESSAGE, *edits, safe=True)


def _raises_stop(statement: Node) -> bool:
    return any(error.qualname == "builtins.StopIteration" for error in statement.children("exc"))


def _may_run_out(call: Node) -> bool:
    """It is all that can end the loop around it."""
    if len(call.ast.args) != (callee(call) == "next") or not call.project.ranges[
        "python"
    ].starts_before("3.7"):
        return False
    if any(callee(source) == "iter" for source in call.children("args")):
        return False  # `next(iter(items))` takes the first item, and ends no loop
    loops = (outer for outer in call.ancestors if isinstance(outer.ast, ast.While))
    return any(loop.child("test").literal in (True, 1) for loop in loops)


def _is_caught(node: Node) -> bool:
    for inner, outer in zip([node, *node.ancestors], node.ancestors, strict=False):
        if outer == node.scope:
            break
        for handler in outer.children("handlers") if inner in outer.children("body") else ():
            names = {n.text for kind in handler.children("type") for n in kind.walk()}
            if not names or names & {"StopIteration", "Exception", "BaseException"}:
                return True
    return False


def _is_context(function: Node) -> bool:
    return any("contextmanager" in d.text for d in function.children("decorator_list"))
