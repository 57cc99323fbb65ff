import ast

from mlmigrate.api import Call, Match, Node, fix, rule, words
from mlmigrate_codemods.pandas.common.groups import groups_table, picked_from

_GO_THROUGH = words("builtins.{list tuple iter enumerate sorted} tqdm.tqdm tqdm.auto.tqdm")


@rule("pandas/group-key", on=".groupby()", changed="2.0", silent=True)
def group_key(call: Call) -> Match | None:
    """Group by the column itself, not by a list of one, where the code goes through the groups.

    Such a list gives each group a tuple for its key now.

         import pandas as pd
        -for user, rows in pd.read_csv('a.csv').groupby(['user']):
        +for user, rows in pd.read_csv('a.csv').groupby('user'):
             print(user)
    """
    keys = call.arg(0, "by")
    if keys is None or not isinstance(keys.ast, ast.List) or len(keys.ast.elts) != 1:
        return None
    (key,) = keys.children("elts")
    if isinstance(key.ast, ast.Starred) or not groups_table(call):
        return None
    if not any(_reads_keys(picked_from(use)) for use in call.uses()):
        return None
    edit = keys.replace("{key}", key=key)
    return fix(call, "The key of each group is a tuple of one now.", edit, safe=False)


def _reads_keys(groups: Node) -> bool:
    taker = groups.parent
    if isinstance(taker, Call):
        return taker.qualname in _GO_THROUGH
    if getattr(taker.ast, "iter", None) is not groups.ast:
        return False
    match taker.ast.target:
        case ast.Tuple([ast.Tuple() | ast.List() | ast.Name("_"), _]):
            return False
    return True
