import re

from mlmigrate.api import Match, Node, Operation, fix, rule

_MISORDERED = re.compile(r"3\.[2-9](\.\d)?")  # as text, each of these comes after `3.10`


@rule("python/version-text", on="sys.version", changed="3.10", impact="numbers")
def version_text(version: Node) -> Match | None:
    """Compare Python's version as numbers, since as text `3.10` comes before `3.6`.

     import sys
    -is_old = sys.version < '3.6'
    +is_old = sys.version_info < (3, 6)
    """
    test = version.parent
    if not isinstance(test, Operation) or test.operator not in ("<", "<=", ">", ">="):
        return None
    if len(test.ast.ops) > 1:  # the other bound of a chain would still be text
        return None
    bound = test.right if test.left == version else test.left
    if not isinstance(bound.literal, str) or not _MISORDERED.fullmatch(bound.literal):
        return None
    edits = (
        version.replace("sys.version_info"),
        bound.replace(f"({bound.literal.replace('.', ', ')})"),
    )
    return fix(test, "As text, today's version comes before this one.", *edits, safe=True)
