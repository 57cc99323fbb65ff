from mlmigrate.api import Call, Match, fix, rule, words

_FUNCTIONS = words("pandas.{set_option get_option reset_option option_context}")
_AMBIGUOUS = ("precision", "max_rows", "max_columns")
_WIDTH = ("max_colwidth", "display.max_colwidth")


@rule(
    "pandas/option-name",
    on=[f"{name}()" for name in _FUNCTIONS],
    changed="1.4",
    errors=["OptionError: Pattern matched multiple keys"],
)
def option_name(call: Call) -> Match | None:
    """Give a display option its full name, since the styler has options that end alike.

    A `max_colwidth` of -1 becomes None.

         import pandas as pd
        -pd.set_option('precision', 2)
        +pd.set_option('display.precision', 2)
    """
    if call.args[1:] and call.args[0].literal in _WIDTH and call.args[1].literal == -1:
        return fix(call, "No limit is `None` now.", call.args[1].replace("None"), safe=True)
    names = [name for name in call.args[::2] if name.literal in _AMBIGUOUS]
    edits = [name.replace(f"'display.{name.literal}'") for name in names]
    return fix(call, "This name fits several options now.", *edits, safe=True) if edits else None
