from mlmigrate.api import Match, Moves, Node, rule
from mlmigrate_codemods.sklearn.renames import RENAMES

_MOVES = Moves("sklearn", RENAMES)


@rule(
    "sklearn/moved",
    on=_MOVES.triggers,
    changed="0.17",
    errors=[
        "ModuleNotFoundError: No module named 'sklearn.cross_validation'",
        "ImportError: cannot import name 'joblib' from 'sklearn.externals'",
    ],
)
def moved(node: Node) -> Match | None:
    """Take a name from where it lives now.

    Covers the functions of `cross_validation`, `grid_search` and `learning_curve`, the copies of
    `joblib` and `six`, and inner modules such as `datasets.samples_generator`.

        -from sklearn.cross_validation import train_test_split
        +from sklearn.model_selection import train_test_split
         train, test = train_test_split([1, 2, 3, 4])
    """
    return _MOVES.match(node)
