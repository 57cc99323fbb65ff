from mlmigrate.api import Call, Match, fix, method_called_on, rule
from mlmigrate_codemods.pandas.common.frames import column_of


@rule(
    "pandas/count-names",
    on=".value_counts()",
    changed="2.0",
    silent=True,
    symptoms=["KeyError: 'index'"],
    clue="value_counts",
)
def count_names(call: Call) -> Match | None:
    """Keep the names of the columns in a frame that is made of `value_counts`.

    The values were in `index`, and their counts under the name of the counted column. Now the
    values have that name, and the counts are in `count`.

         import pandas as pd
         rows = pd.read_csv('a.csv')
        -counts = rows['tag'].value_counts().reset_index()
        +counts = rows['tag'].value_counts().rename_axis(None).rename('tag').reset_index()
    """
    counted = column_of(call.receiver) if call.receiver else None
    framing = method_called_on(call)
    if not (counted and framing and framing.method in ("reset_index", "to_frame")):
        return None
    name = counted[1]
    if not (isinstance(name, str) or isinstance(name.value.constant, str)):
        return None
    edit = call.replace("{counts}.rename_axis(None).rename({name})", counts=call, name=name)
    return fix(call, "`value_counts` names its result otherwise now.", edit, safe=False)
