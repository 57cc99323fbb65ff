from mlmigrate.api import Call, Match, fix, method_called_on, rule


@rule("pandas/group-size", on=".groupby()", changed="1.1", silent=True)
def group_size(call: Call) -> Match | None:
    """Keep the keys as the index of `size()`, which ignored `as_index=False`.

    The sizes were a series, and are a frame now. A grouping that has other uses is left alone.

         import pandas as pd
         plays = pd.DataFrame({'user': [1, 1, 2]})
        -counts = plays.groupby('user', as_index=False).size()
        +counts = plays.groupby('user', as_index=True).size()
    """
    flag = call.keywords.get("as_index")
    if flag is None or flag.literal is not False or call.callees or not call.imports("pandas"):
        return None
    methods = {used.method for use in call.uses() if (used := method_called_on(use))}
    if methods != {"size"}:
        return None
    return fix(call, "`size()` now heeds `as_index=False`.", flag.replace("True"), safe=False)
