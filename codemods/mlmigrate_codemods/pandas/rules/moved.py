from mlmigrate.api import Match, Moves, Node, rule
from mlmigrate_codemods.scientific.tables import moved

_MOVES = Moves(
    "pandas",
    {
        "0.20": {
            "pandas.tools.plotting": "pandas.plotting",
            "pandas.scatter_matrix": "pandas.plotting.scatter_matrix",
            "pandas.tslib.Timestamp": "pandas.Timestamp",
        },
        "0.25": {"pandas.compat.StringIO": "io.StringIO", "pandas.compat.BytesIO": "io.BytesIO"},
        "1.0": {
            "pandas.np": "numpy",
            "pandas.datetime": "datetime.datetime",
            "pandas.io.json.json_normalize": "pandas.json_normalize",
            "pandas.SparseArray": "pandas.arrays.SparseArray",
            **moved(
                "pandas.util.testing",
                "pandas.testing",
                "assert_frame_equal assert_series_equal assert_index_equal",
            ),
        },
    },
)


@rule(
    "pandas/moved",
    on=_MOVES.triggers,
    changed="0.20",
    errors=[
        "ImportError: cannot import name 'json_normalize' from 'pandas.io.json'",
        "AttributeError: module 'pandas' has no attribute 'np'",
    ],
)
def moved_name(node: Node) -> Match | None:
    """Take `json_normalize`, plots, test helpers, `pd.np` and `pd.datetime` from their homes.

    -from pandas.io.json import json_normalize
    +from pandas import json_normalize
     flat = json_normalize([{'a': {'b': 1}}])
    """
    return _MOVES.match(node)
