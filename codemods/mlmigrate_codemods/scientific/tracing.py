"""Work out what an expression holds by going back to the expressions that made it.

To the analysis these libraries' objects stay `Unknown("numpy")` and the like, which other packs
rely on. Only the few expressions that a rule asks about are traced further.
"""

import ast
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from mlmigrate.api import Attribute, Call, Node, Project

_Kind = TypeVar("_Kind", bound=Hashable)
_MOST_ORIGINS = 24
_PENDING = object()


def trace(node: Node, classify: Callable[[Node], _Kind | None]) -> set[_Kind | None]:
    """What `classify` says of each origin. It may trace their operands in turn."""
    memo, origins = node.project.shared(_memo), node.origins(_MOST_ORIGINS + 1)
    if not 0 < len(origins) <= _MOST_ORIGINS:
        return {None}
    kinds = set()
    for origin in origins:
        if origin.literal is None:
            continue
        key = classify, origin
        if key not in memo:
            memo[key] = _PENDING  # a loop that comes back here adds nothing
            memo[key] = classify(_entered(origin))
        kinds.add(memo[key])
    return kinds - {_PENDING}


def _entered(origin: Node) -> Node:
    """`x` for the `y` of `with x as y`, as these libraries' objects enter as themselves."""
    item = origin.parent
    is_target = isinstance(item.ast, ast.withitem) and item.ast.optional_vars is origin.ast
    return item.child("context_expr") if is_target else origin


def _memo(project: Project) -> dict[Hashable, Any]:
    return {}


def iterated(target: Node) -> Node | None:
    """For the variable of a loop or a comprehension: what it runs over."""
    loop = target.parent
    is_loop = isinstance(loop.ast, ast.For | ast.comprehension) and loop.ast.target is target.ast
    return loop.child("iter") if is_loop else None


def members_used(node: Node) -> set[str]:
    """The attributes and methods that anything takes from this object."""
    return {use.parent.name for use in node.uses() if isinstance(use.parent, Attribute)}


def method_call(receiver: Node) -> Call | None:
    """`receiver.method(...)`, if that is where it stands."""
    call = receiver.parent.parent
    return call if isinstance(call, Call) and call.receiver == receiver else None


def is_discarded(node: Node) -> bool:
    return isinstance(node.parent.ast, ast.Expr)


def is_opaque(node: Node, *libraries: str) -> bool:
    """Whether nothing is known of it, except perhaps that it came from one of these libraries."""
    sources = {getattr(fact, "library", None) for fact in node.value}
    return not node.value.known and sources <= {None, "builtins", "pickle", *libraries}


def is_project_member(node: Node, name: str) -> bool:
    """Whether the project gives any object of its own a method or a field of this name."""
    known = node.project.shared(_own_members)
    if name not in known:
        known[name] = any(_defines(other, name) for other in node.project.mentioning(name))
    return known[name]


def _own_members(project: Project) -> dict[str, bool]:
    return {}


def _defines(node: Node, name: str) -> bool:
    match node.ast:
        case ast.FunctionDef(found) | ast.Name(found, ast.Store()) if found == name:
            return isinstance(node.statement.parent.ast, ast.ClassDef)
        case ast.Attribute(_, found, ast.Store()):
            return found == name
    return False
