"""Lists that NumPy can only hold as objects."""

import ast

from mlmigrate.api import (
    Container,
    Edit,
    Node,
    Primitive,
    Subscript,
    attribute_on,
    method_called_on,
    start_of,
    words,
)
from mlmigrate_codemods.numpy.common.arrays import rank

_RESIZING_METHODS = words("append extend insert pop remove clear")
RAGGED_ERROR = "The requested array has an inhomogeneous shape"
_AS_ARRAY = '''\
def {name}(rows):
    """Make an array as NumPy did before 1.24: of objects, if the rows differ in length."""
    array = numpy.array(rows, dtype=object)
    is_ragged = any(isinstance(item, (list, tuple, numpy.ndarray)) for item in array.flat)
    return array if is_ragged else numpy.array(rows)'''


def as_old_array(rows: Node, place: Node) -> Edit:
    """Return an edit that puts the array of these rows in a place, whether they differ or not."""
    return place.replace("{f}({x})", f=place.helper("array_of_rows", _AS_ARRAY), x=rows)


def is_ragged(node: Node) -> bool:
    """Tell whether it, or each record in it, has rows of different lengths or rows beside
    numbers.
    """
    if node.seen:
        return all(seen.is_ragged for seen in node.seen)
    records = node.item_sources() if node.value.only(Container) else []
    return _is_uneven(node) or (bool(records) and all(map(_is_uneven, records)))


def _is_uneven(node: Node) -> bool:
    """Every list that it may be has to be, since `dtype=object` would spoil a rectangular one."""
    origins = node.origins()
    return bool(origins) and all(_differ(_sure_rows(origin)) for origin in origins)


def _sure_rows(made: Node) -> list[Node]:
    """Return the rows that a list is written with, or is appended before its first other use."""
    if not isinstance(made.ast, ast.List | ast.Tuple) or any(map(_loses_items, made.uses())):
        return []
    rows = made.children("elts")
    later = [use for use in made.uses() if use != made and use.scope == made.scope]
    for call in map(method_called_on, sorted(later, key=start_of)):
        if not call or call.method != "append":
            break
        if _is_in_same_block(call.statement, made.statement):
            rows += call.args
    return rows


def _loses_items(use: Node) -> bool:
    is_written = isinstance(use.parent, Subscript) and not isinstance(use.parent.ast.ctx, ast.Load)
    return is_written or attribute_on(use) in ("pop", "remove", "clear")


def _is_in_same_block(statement: Node, other: Node) -> bool:
    blocks = (other.parent.children(field) for field in ("body", "orelse"))
    return any(statement in block and other in block for block in blocks)


def _differ(rows: list[Node]) -> bool:
    depths = {min(depth, 1) for row in rows if (depth := _depth(row)) is not None}
    lengths = {length for row in rows if (length := _length(row)) is not None}
    return len(depths) > 1 or len(lengths) > 1


def _length(row: Node) -> int | None:
    """Return the length that a row is always written with, unless code may change it."""
    origins = row.origins()
    if not all(_is_written_out(origin) and not _may_be_resized(origin) for origin in origins):
        return None
    lengths = {len(origin.ast.elts) for origin in origins}
    return lengths.pop() if len(lengths) == 1 else None


def _may_be_resized(row: Node) -> bool:
    is_filled_later = len(row.item_sources()) > len(row.ast.elts)
    return is_filled_later or any(map(resizes, row.uses()))


def resizes(use: Node) -> bool:
    match use.parent.ast:
        case ast.Attribute(_, name):
            return name in _RESIZING_METHODS
        case ast.Subscript(_, index, context):
            is_slice_store = isinstance(index, ast.Slice) and isinstance(context, ast.Store)
            return is_slice_store or isinstance(context, ast.Del)
    return isinstance(use.parent.ast, ast.AugAssign)


def has_measured_rows(node: Node) -> bool:
    """Tell whether code takes the length of each row, which suggests that they differ, and does not
    go on to pad them.
    """
    if not node.value.only(Container):
        return False
    uses = [use for origin in node.origins() for use in origin.uses()]
    for use in uses:
        match use.parent.parent.ast:
            case ast.ListComp(ast.Call(ast.Name("len"), [row]), [clause]) | ast.GeneratorExp(
                ast.Call(ast.Name("len"), [row]), [clause]
            ) if ast.unparse(row) == ast.unparse(clause.target):
                if clause.iter is use.ast:
                    later = (
                        u for u in uses if u.scope == use.scope and start_of(u) > start_of(use)
                    )
                    return not any(map(_changes_rows, later))
    return False


def _changes_rows(use: Node) -> bool:
    """Tell whether this use of a list replaces or resizes its rows, by index or in a loop."""
    if isinstance(use.parent, Subscript):
        return isinstance(use.parent.ast.ctx, ast.Store) or resizes(use.parent)
    if not isinstance(use.statement.ast, ast.For):
        return False
    rows = {name.text for name in use.statement.child("target").walk()}
    return any(part.text in rows and resizes(part) for part in use.statement.walk())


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
