import ast

from mlmigrate.api import Call, Match, Node, Subscript, fix, item_assignments, rule
from mlmigrate_codemods.numpy.common.arrays import INT_RANGES, numeric


@rule(
    "numpy/out-of-bounds",
    on=[ast.Assign, *(f"numpy.{dtype}()" for dtype in INT_RANGES)],
    only_at=item_assignments,
    changed="1.24",
    gone="2.0",
    errors=[
        "OverflowError: Python integer -1 out of bounds for uint8",
        "DeprecationWarning: NumPy will stop allowing conversion of out-of-bound Python integers",
    ],
)
def out_of_bounds(node: Node) -> Match | None:
    """Write the value that an integer wrapped round to, since one that does not fit is refused.

     import numpy as np
     labels = np.zeros(4, dtype=np.uint8)
    -labels[0] = -1
    +labels[0] = 255
    """
    array = node
    if isinstance(node, Call):
        number = node.arg(0)
    elif isinstance(target := node.children("targets")[0], Subscript):
        number, array = node.child("value"), target.receiver
    else:
        return None
    value = number.literal if number else None
    if number is None or type(value) is not int or 0 <= value < 128:
        return None
    kind = numeric(array)
    limits = INT_RANGES.get(kind.dtype or "") if kind else None
    if limits is None or value in limits:
        return None
    wrapped = (value - limits.start) % (limits.stop - limits.start) + limits.start
    message = f"{value} does not fit this dtype, and no longer wraps round to {wrapped}."
    return fix(number, message, number.replace(str(wrapped)), safe=False)
