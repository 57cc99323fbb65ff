import ast

from mlmigrate.api import Call, Match, Subscript, fix, rule
from mlmigrate_codemods.pandas.common.frames import may_be_table
from mlmigrate_codemods.pandas.common.groups import applied_to, groups_table, picked_from


@rule(
    "pandas/applied-index",
    on=".groupby()",
    changed="2.0",
    silent=True,
    impact="crash",
    errors=["TypeError: incompatible index of inserted column with frame index"],
)
def applied_index(call: Call) -> Match | None:
    """Pass `group_keys=False` where the result of a group's `apply` becomes a column.

    `apply` left the keys out of the index if the function kept each group's rows.

         import pandas as pd
         rows = pd.read_csv('a.csv')
        -rows['n'] = rows.groupby('user')['time'].apply(rank)
        +rows['n'] = rows.groupby('user', group_keys=False)['time'].apply(rank)
    """
    applying = applied_to(picked_from(call))
    if applying is None or call.passes(5, "group_keys") or not groups_table(call):
        return None
    statement = applying.parent
    targets = statement.children("targets") if isinstance(statement.ast, ast.Assign) else []
    if not any(
        isinstance(target, Subscript) and may_be_table(target.receiver) for target in targets
    ):
        return None
    edit = call.add_argument("group_keys", "False")
    return fix(call, "`apply` puts the keys of the groups into the index now.", edit, safe=False)
