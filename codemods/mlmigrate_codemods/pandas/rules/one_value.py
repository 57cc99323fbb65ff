import ast

from mlmigrate.api import Attribute, Match, Node, Subscript, fix, item_assignments, rule
from mlmigrate_codemods.pandas.common.frames import is_mask, may_be_table


@rule(
    "pandas/one-value",
    on=ast.Assign,
    changed="1.2",
    only_at=item_assignments,
    symptoms=["ValueError: Must have equal len keys and value when setting with an iterable"],
)
def one_value(statement: Node) -> Match | None:
    """Assign the value itself to the rows that a mask picks, and not a tuple or list of one.

    pandas used to repeat the one item for each row, so a stray comma did no harm.

         import pandas as pd
         frame = pd.DataFrame({'age': [4, 9], 'name': ['a', 'b']})
        -frame.loc[frame['age'] < 16, 'age'] = 0,
        +frame.loc[frame['age'] < 16, 'age'] = 0
    """
    value, (target, *others) = statement.child("value"), statement.children("targets")
    items = value.children("elts") if isinstance(value.ast, ast.Tuple | ast.List) else []
    if others or len(items) != 1 or not isinstance(items[0].literal, int | float | str):
        return None
    if not (isinstance(target, Subscript) and isinstance(target.receiver, Attribute)):
        return None
    indices = target.index.children("elts")
    if target.receiver.name != "loc" or len(indices) != 2 or not is_mask(indices[0]):
        return None
    if not isinstance(indices[1].literal, str) or not may_be_table(target.receiver.receiver):
        return None
    message = "A sequence of one is no longer repeated for each row."
    return fix(statement, message, value.replace("{x}", x=items[0]), safe=False)
