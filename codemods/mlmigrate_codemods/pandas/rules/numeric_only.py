from mlmigrate.api import Call, Match, Node, Operation, Subscript, fix, rule
from mlmigrate_codemods.pandas.common.frames import is_frame, may_be_array

_METHODS = ("mean", "median", "std", "var", "sem", "skew", "kurt", "quantile", "corr", "cov", "sum")


@rule(
    "pandas/numeric-only",
    on=[f".{name}()" for name in _METHODS],
    changed="2.0",
    silent=True,
    impact="crash",
    errors=["FutureWarning: The default value of numeric_only in ... is deprecated"],
    symptoms=[
        "TypeError: Cannot perform reduction 'mean' with string dtype",
        "TypeError: agg function failed [how->...",
        "ValueError: could not convert string to float",
        "TypeError: Could not convert ... to numeric",
        "TypeError: dtype 'str' does not support operation",
    ],
)
def numeric_only(call: Call) -> Match | None:
    """Pass `numeric_only=True` to the statistics of a frame, which used to skip its text columns.

    Columns that were picked by name are taken to be numbers.

         import pandas as pd
        -means = pd.DataFrame({'name': ['a'], 'age': [22]}).mean()
        +means = pd.DataFrame({'name': ['a'], 'age': [22]}).mean(numeric_only=True)
    """
    frame = call.receiver
    if frame is None or call.unpacks or call.passes(2, "numeric_only"):
        return None
    grouping = frame.definition
    if isinstance(grouping, Call) and grouping.method == "groupby" and grouping.receiver:
        frame = None if call.method in ("kurt", "cov") else grouping.receiver
    elif call.method == "sum":  # it has always joined text, except in groups
        return None
    if frame is None or not is_frame(frame) or all(map(_is_numeric, frame.origins())):
        return None
    if may_be_array(frame):  # which would refuse the keyword
        return None
    edit = call.add_argument("numeric_only", "True")
    return fix(call, f"`{call.method}` no longer skips columns of text.", edit, safe=False)


def _is_numeric(frame: Node) -> bool:
    if isinstance(frame, Subscript):
        return bool(frame.index.items()) or "," in frame.index.text
    if isinstance(frame, Call):
        is_array = any(
            getattr(f, "library", "") in ("numpy", "sklearn")
            for a in frame.args[:1]
            for f in a.value
        )
        return is_array or frame.method in (
            "isnull",
            "isna",
            "notnull",
            "notna",
            "rank",
            "pct_change",
            "diff",
            "corr",
            "cov",
            "astype",
            "select_dtypes",
        )
    return isinstance(frame, Operation)
