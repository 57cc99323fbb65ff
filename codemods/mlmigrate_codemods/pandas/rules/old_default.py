from mlmigrate.api import Call, Match, rule
from mlmigrate_codemods.scientific.arguments import Arguments, OldDefault

_DEFAULTS = Arguments("pandas", (["pandas.get_dummies"], OldDefault("2.0", "dtype", "'uint8'", 7)))


@rule("pandas/old-default", on=_DEFAULTS.triggers, changed="2.0", silent=True)
def old_default(call: Call) -> Match | None:
    """Keep the 0 and 1 of `get_dummies`, whose booleans make a mixed frame an array of objects.

     import pandas as pd
    -classes = pd.get_dummies(['cat', 'dog'])
    +classes = pd.get_dummies(['cat', 'dog'], dtype='uint8')
    """
    return _DEFAULTS.match(call)
