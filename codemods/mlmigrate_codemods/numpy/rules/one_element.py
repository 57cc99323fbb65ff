import ast
import re
from collections.abc import Iterator

from mlmigrate.api import Call, Match, Node, Operation, Subscript, fix, item_assignments, rule
from mlmigrate_codemods.numpy.common.arrays import indices, is_array, is_int, numeric, rank
from mlmigrate_codemods.numpy.common.facts import ARRAY

_CONVERTERS = ("builtins.float", "builtins.int", "math.exp", "math.log", "math.sqrt")
_MESSAGE = "An array with a dimension is no longer a number."
_STORE_ERROR = "setting an array element with a sequence"
_FIELD = re.compile(r"%[-+ #\d.]*([a-zA-Z%])")


def _stores_and_formats(module: Node) -> Iterator[Node]:
    yield from item_assignments(module)
    yield from (node for node in module.all_in_file(ast.BinOp) if type(node.ast.op) is ast.Mod)


@rule(
    "numpy/one-element",
    on=[*(f"{name}()" for name in _CONVERTERS), ast.BinOp, ast.Assign],
    only_at=_stores_and_formats,
    changed="1.25",
    gone="2.4",
    errors=["DeprecationWarning: Conversion of an array with ndim > 0 to a scalar is deprecated"],
    symptoms=["TypeError: only 0-dimensional arrays can be converted to Python scalars"],
)
def one_element(node: Node) -> Match | None:
    """Take the number out of a one-element array with `.item()`.

    `float(a)`, `'%f' % a` and `b[0] = a` used to do so themselves. The array must be seen to have
    a dimension.

         import numpy as np
        -action = int(np.random.choice(4, 1))
        +action = int(np.random.choice(4, 1).item())
    """
    arrays = [number for number in _numbers(node) if is_array(number) and rank(number)]
    if not arrays:
        return _failed_store(node) if isinstance(node.ast, ast.Assign) else None
    edits = [array.replace("{x}.item()", x=array) for array in arrays]
    return fix(arrays[0], _MESSAGE, *edits, safe=False)


def _failed_store(assignment: Node) -> Match | None:
    """A run has shown what the analysis cannot: the value may be a number at other times."""
    target, value = assignment.children("targets")[0], assignment.child("value")
    arrays = [seen for seen in value.seen if seen.is_a(ARRAY) and seen.shape]
    if not (arrays and isinstance(target, Subscript) and assignment.has_failed_with(_STORE_ERROR)):
        return None
    if any(set(seen.shape or ()) - {1} for seen in value.seen):
        return None
    return fix(value, _MESSAGE, value.replace("numpy.asarray({x}).item()", x=value), safe=False)


def _numbers(node: Node) -> list[Node]:
    """The operands that must be numbers here."""
    if isinstance(node, Call):
        return node.args[:1]
    if isinstance(node, Operation):
        text = node.left.literal
        if node.operator != "%" or not isinstance(text, str):
            return []
        fields = [field for field in _FIELD.findall(text) if field != "%"]
        values = (
            node.right.children("elts") if isinstance(node.right.ast, ast.Tuple) else [node.right]
        )
        pairs = zip(fields, values, strict=True) if len(fields) == len(values) else ()
        return [value for field, value in pairs if field in "dfeg"]
    target = node.children("targets")[0]
    if not isinstance(target, Subscript):
        return []
    whole = numeric(target.receiver)
    is_element = whole and whole.dtype and whole.rank == len(indices(target))
    return [node.child("value")] if is_element and all(map(is_int, indices(target))) else []
