import ast

from mlmigrate.api import Match, Node, Primitive, Subscript, fix, rule
from mlmigrate_codemods.pandas.common.frames import table

_MESSAGE = "An integer in a series is always a label now."
_HELPER = '''\
def {name}(values, number):
    """`values[number]`, by position in a series that has no numbers among its labels."""
    if isinstance(values, pandas.Series):
        labels = values.index.get_level_values(0)
        if labels.inferred_type not in ("integer", "floating", "mixed-integer"):
            return values.iloc[number]
    return values[number]'''


@rule(
    "pandas/series-position",
    on=ast.Subscript,
    changed="2.1",
    gone="3.0",
    errors=["FutureWarning: Series.__getitem__ treating keys as positions is deprecated"],
    symptoms=["KeyError: 0"],
)
def series_position(node: Subscript) -> Match | None:
    """Use `.iloc` for an integer in a series whose labels are text or dates, such as a frame's row.

    Where the labels cannot be traced, `migrate run` finds the place by its `KeyError`.

         import pandas as pd
         for _, row in pd.DataFrame({'path': ['a.png']}).iterrows():
        -    print(row[0])
        +    print(row.iloc[0])
    """
    if {fact.type for fact in node.index.value.only(Primitive)} != {int}:
        return None
    found = table(node.receiver)
    if found is None or (found.kind, found.rows) != ("Series", "text"):
        return _failed_read(node)
    if not node.project.ranges["pandas"].starts_before("3.0") and _gains_label(node.receiver):
        return None
    edit = node.receiver.replace("{series}.iloc", series=node.receiver)
    return fix(node, _MESSAGE, edit, safe=False)


def _failed_read(node: Subscript) -> Match | None:
    """A run shows no labels, and other series or arrays may come here too, so a helper decides."""
    was_series = any(seen.is_a("pandas.Series") for seen in node.receiver.seen)
    if not (was_series and isinstance(node.ast.ctx, ast.Load) and node.has_failed_with("KeyError")):
        return None
    helper = node.helper("label_or_position", _HELPER)
    edit = node.replace("{helper}({x}, {key})", helper=helper, x=node.receiver, key=node.index)
    return fix(node, _MESSAGE, edit, safe=False)


def _gains_label(series: Node) -> bool:
    """In code for pandas 3, `series[0] = x` adds the label 0, which may then be read."""
    users = (use.parent for origin in series.origins() for use in origin.uses())
    return any(isinstance(u, Subscript) and isinstance(u.ast.ctx, ast.Store) for u in users)
