import ast

from mlmigrate.api import Match, Name, Node, report, rule
from mlmigrate_codemods.python.common.era import is_python2
from mlmigrate_codemods.python.common.nodes import variables

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@rule(
    "python/comprehension-scope",
    on=ast.ListComp,
    changed="3.0",
    silent=True,
    symptoms=["NameError: name '...' is not defined"],
)
def comprehension_scope(node: Node) -> Match | None:
    """Report code that relies on a list comprehension sharing the scope around it.

    Its variable no longer keeps the last item afterwards. In a class body, it no longer sees the
    class's other variables.
    """
    if not is_python2(node) or any(isinstance(a.ast, _COMPREHENSIONS) for a in node.ancestors):
        return None
    if use := _class_variable(node):
        advice = "Use a loop, or move the variable out of the class."
        return report(use, f"A comprehension cannot see its class's `{use.text}` now. {advice}")
    for name in sorted(_targets(node)):
        if use := _leak(node, name):
            message = (
                f"`{name}` no longer holds the last item of the comprehension at {node.where}."
            )
            return report(use, f"{message} Assign it, if that was meant.")
    return None


def _targets(node: Node) -> set[str]:
    targets = (clause.child("target") for clause in node.children("generators"))
    return {n.name for target in targets for n in target.walk() if isinstance(n, Name)}


def _class_variable(node: Node) -> Node | None:
    cls = node.statement.parent
    if not isinstance(cls.ast, ast.ClassDef) or node.scope != cls.scope:
        return None
    outside = set(node.children("generators")[0].child("iter").walk())
    names = {t.text for line in cls.children("body") for t in line.children("targets")} - _targets(
        node
    )
    return next(
        (n for n in node.walk() if isinstance(n, Name) and n.name in names and n not in outside),
        None,
    )


def _leak(node: Node, name: str) -> Node | None:
    """The next mention of the variable, if it reads what the comprehension left there."""
    end = (
        node.statement.ast.end_lineno
        if not node.statement.children("body")
        else node.ast.end_lineno
    )
    own = [
        n for n in variables(node.scope, name) if n.scope == node.scope and not _is_private(n, name)
    ]
    if any(n.statement == node.statement and isinstance(n.ast.ctx, ast.Store) for n in own):
        return None
    later = [n for n in own if n.ast.lineno > end and not _is_other_branch(n, node)]
    first = min(
        later,
        key=lambda n: (n.statement.ast.lineno, isinstance(n.ast.ctx, ast.Store)),
        default=None,
    )
    if first is None or isinstance(node.statement.ast, ast.Return | ast.Raise):
        return None
    return first if isinstance(first.ast.ctx, ast.Load) else None


def _is_private(mention: Node, name: str) -> bool:
    return any(name in _targets(outer) for outer in mention.ancestors)


def _is_other_branch(mention: Node, node: Node) -> bool:
    conditions = set(node.conditions)
    return any((test, not holds) in conditions for test, holds in mention.conditions)
