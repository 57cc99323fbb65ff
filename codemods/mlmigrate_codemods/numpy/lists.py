"""Lists that NumPy can only hold as objects."""

import ast

from mlmigrate.api import Container, Node, Primitive
from mlmigrate_codemods.numpy.arrays import rank
from mlmigrate_codemods.scientific.tracing import iterated


def is_ragged(node: Node) -> bool:
    """Whether it, or each record in it, has rows of different lengths or rows beside numbers."""
    records = node.item_sources() if node.value.only(Container) else []
    return _is_uneven(node) or (bool(records) and all(map(_is_uneven, records)))


def _is_uneven(node: Node) -> bool:
    origins = node.origins()
    if len(origins) != 1 or not isinstance(origins[0].ast, ast.List | ast.Tuple):
        return False
    rows = origins[0].children("elts")
    depths = {min(depth, 1) for row in rows if (depth := _depth(row)) is not None}
    written = list(filter(_is_written_out, rows))
    lengths = {len(row.ast.elts) for row in written}
    is_filled_later = any(len(row.item_sources()) > len(row.ast.elts) for row in written)
    return len(depths) > 1 or (len(lengths) > 1 and not is_filled_later)


def has_measured_rows(node: Node) -> bool:
    """Whether some code takes the length of each row, which suggests that they differ."""
    if not node.value.only(Container):
        return False
    for use in (use for origin in node.origins() for use in origin.uses()):
        match use.parent.parent.ast:
            case ast.ListComp(ast.Call(ast.Name("len"), [row]), [clause]) | ast.GeneratorExp(
                ast.Call(ast.Name("len"), [row]), [clause]
            ) if ast.unparse(row) == ast.unparse(clause.target):
                if iterated(use.parent.child("target")) == use:
                    return True
    return False


def _is_written_out(row: Node) -> bool:
    is_display = isinstance(row.ast, ast.List | ast.Tuple)
    return is_display and not any(isinstance(item, ast.Starred) for item in row.ast.elts)


def _depth(row: Node) -> int | None:
    if row.value and all(isinstance(fact, Primitive) for fact in row.value):
        return 0
    if row.definition.qualname in ("numpy.array", "cv2.imread", "cv2.resize") and rank(row) is None:
        return 1
    kinds = {fact.type for fact in row.value.only(Container)}
    return 1 if row.value.is_certain and kinds and kinds <= {"list", "tuple"} else rank(row)
