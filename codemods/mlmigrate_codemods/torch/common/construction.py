"""Calls that run a library's constructor, and the options that reach them."""

import ast
from typing import NamedTuple

from mlmigrate.api import Attribute, Call, Node


class Construction(NamedTuple):
    cls: str
    skipped: int
    """1 for `Base.__init__(self, ...)`, whose arguments start after `self`."""


def construction(call: Call) -> Construction | None:
    """For `Base(...)`, `super().__init__(...)`, and a subclass without a constructor."""
    if call.qualname:
        cls = call.qualname.removesuffix(".__init__")
        return Construction(cls, int(cls != call.qualname))
    if call.callees:
        return None
    owner = call.function
    if call.method == "__init__" and call.receiver and call.receiver.qualname == "builtins.super":
        owner = next((n for n in call.ancestors if isinstance(n.ast, ast.ClassDef)), owner)
    elif not all(isinstance(origin.ast, ast.ClassDef) for origin in owner.origins()):
        return None
    return next((Construction(base, 0) for base in owner.library_bases), None)


def option_defaults(node: Node) -> list[Node]:
    """For `args.rate`: the default of `--rate`, which argparse passes on without converting it."""
    names = {origin.name for origin in node.origins() if isinstance(origin, Attribute)}
    return [
        default
        for call in (node.project.calls("add_argument") if names else ())
        if names & {str(flag.literal).lstrip("-").replace("-", "_") for flag in call.args}
        if (default := call.arg(None, "default"))
    ]
