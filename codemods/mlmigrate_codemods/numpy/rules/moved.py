from mlmigrate.api import Match, Moves, Node, rule
from mlmigrate_codemods.numpy.renames import RENAMES

_MOVES = Moves("numpy", RENAMES)


@rule(
    "numpy/moved",
    on=_MOVES.triggers,
    changed="1.18",
    errors=[
        "AttributeError: `np.Inf` was removed in the NumPy 2.0 release. Use `np.inf` instead.",
        "AttributeError: module 'numpy' has no attribute 'product'",
        "ImportError: cannot import name 'pad' from 'numpy.lib'",
    ],
    symptoms=["NameError: name 'NaN' is not defined"],
)
def moved(node: Node) -> Match | None:
    """Use the name that NumPy has kept, where it had several for one thing.

    Covers `Inf`, `NaN`, `float_`, `product`, `alltrue`, `round_`, `mat`, `trapz`, `np.math`, the
    warning classes, and public functions that were taken from `numpy.lib` or `numpy.core`.

         import numpy as np
        -best, size = np.Inf, np.product((2, 3))
        +best, size = np.inf, np.prod((2, 3))
    """
    return _MOVES.match(node)
