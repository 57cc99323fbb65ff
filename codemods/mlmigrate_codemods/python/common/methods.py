"""Tell a method that the standard library lost from a project's own of the same name."""

import ast
from collections.abc import Callable
from functools import cache

from mlmigrate.api import Attribute, Container, Function, Node, Project
from mlmigrate_codemods.python.common.nodes import callee, containers


def is_own(method: Attribute) -> bool:
    """Tell whether the receiver is known to be of a project's class that has this member."""
    receiver = method.receiver
    return bool(receiver.members(method.name)) and not receiver.value.of(Container)


def rival(method: Attribute) -> Node | None:
    """A definition in the project that the call may mean as well."""
    receiver = method.receiver
    if members := receiver.members(method.name):
        return members[0]
    is_known = containers(receiver) or (receiver.value.is_certain and callee(receiver) != "super")
    definitions = [] if is_known else method.project.shared(_named(method.name))
    return next(filter(method.is_connected_to, definitions), None)


def is_probed(method: Attribute) -> bool:
    """Tell whether a `hasattr` check for the method leads here."""
    tests = (test for test, holds in method.conditions if holds)
    return any(inner.literal == method.name for test in tests for inner in test.walk())


@cache
def _named(name: str) -> Callable[[Project], list[Node]]:
    return lambda project: [
        node
        for node in project.mentioning(f"def {name}", ast.FunctionDef | ast.AsyncFunctionDef)
        if isinstance(node, Function) and node.name == name
        if isinstance(node.parent.ast, ast.ClassDef)
    ]
