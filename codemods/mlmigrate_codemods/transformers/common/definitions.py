"""Write a definition into the user's file, in the place of one that the library lost."""

import ast

from mlmigrate.api import Match, Node, fix


def define_here(node: Node, message: str, template: str) -> Match | None:
    """For an import of the lost name, or a mention that has no import of its own."""
    name = str(node.qualname).rpartition(".")[2]
    if isinstance(node.ast, ast.alias):
        return fix(node, message, node.define(template), safe=False) if any(node.uses()) else None
    if any(_imports_by_name(source, name) for source in node.sources()):
        return None
    return fix(node, message, node.replace("{x}", x=node.helper(name, template)), safe=False)


def _imports_by_name(node: Node, name: str) -> bool:
    return isinstance(node.ast, ast.alias) and node.ast.name == name
