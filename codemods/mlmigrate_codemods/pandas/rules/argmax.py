from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.pandas.common.frames import may_be_array, table


@rule("pandas/argmax", on=[".argmax()", ".argmin()"], changed="1.0", silent=True)
def argmax(call: Call) -> Match | None:
    """Use `idxmax` for a series' `argmax`, which gave the label and now gives the position.

    With the default index the two are the same.

         import pandas as pd
        -best = pd.Series([1, 2], index=['a', 'b']).argmax()
        +best = pd.Series([1, 2], index=['a', 'b']).idxmax()
    """
    found = table(call.receiver) if call.receiver else None
    if found is None or found.kind != "Series" or found.rows == "range":
        return None
    message = f"`{call.method}` gives a position now, not a label."
    successor = (call.method or "").replace("arg", "idx")
    if call.receiver and may_be_array(call.receiver):
        return report(call, f"{message} Use `{successor}` where this is a series and no array.")
    return fix(call, message, call.function.rename(successor), safe=False)
