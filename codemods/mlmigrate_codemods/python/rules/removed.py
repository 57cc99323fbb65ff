from mlmigrate.api import Match, Node, rule
from mlmigrate_codemods.python.removed import REMOVED


@rule(
    "python/removed",
    on=REMOVED.triggers,
    last_resort=True,
    errors=[
        "ModuleNotFoundError: No module named 'imp'",
        "AttributeError: module 'sys' has no attribute 'exc_clear'",
    ],
)
def removed(node: Node) -> Match | None:
    """Report what the standard library has lost since 2.7, at its import and at each use.

    The names come from a comparison of the real releases. An import that nothing uses is removed.

        -import imp
         x = 1
    """
    return REMOVED.match(node)
