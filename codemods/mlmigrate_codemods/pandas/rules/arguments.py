from dataclasses import dataclass, replace

from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.pandas.frames import is_frame, is_text_accessor, may_be_table, table
from mlmigrate_codemods.scientific.arguments import (
    Arguments,
    Change,
    Dropped,
    KeywordOnly,
    Renamed,
    Respelt,
)
from mlmigrate_codemods.scientific.tables import under


@dataclass(frozen=True)
class _BadLines(Change):
    def match(self, call: Call) -> Match | None:
        flags = [call.keywords.get(f"{kind}_bad_lines") for kind in ("error", "warn")]
        given = list(filter(None, flags))
        if not given:
            return None
        message = "`error_bad_lines` and `warn_bad_lines` are now `on_bad_lines`."
        fails, warns = (flag.value.constant if flag else True for flag in flags)
        if ... in (fails, warns):
            return report(call, message)
        action = "error" if fails else "warn" if warns else "skip"
        edits = [call.set_keyword(given[0], "on_bad_lines"), given[0].replace(repr(action))]
        return fix(call, message, *edits, *(flag.delete() for flag in given[1:]), safe=True)


@dataclass(frozen=True)
class _FillMethod(Change):
    def match(self, call: Call) -> Match | None:
        method, message = call.keywords.get("method"), "`fillna` has lost `method`."
        if method is None:
            return None
        names: dict[object, str] = {
            "ffill": "ffill",
            "pad": "ffill",
            "bfill": "bfill",
            "backfill": "bfill",
        }
        name = names.get(method.value.constant)
        if name is None or call.passes(0, "value"):
            return report(call, f"{message} Call `ffill` or `bfill`.")
        return fix(call, message, call.function.rename(name), method.delete(), safe=True)


@dataclass(frozen=True)
class _SortBy(Change):
    def match(self, call: Call) -> Match | None:
        edit, message = call.function.rename("sort_values"), "`sort_index` has lost `by`."
        return fix(call, message, edit, safe=True) if "by" in call.keywords else None


def _named(start: int, names: str) -> Change:
    return KeywordOnly("1.3", start, names)


_ARGUMENTS = Arguments(
    "pandas",
    (
        under("pandas", "read_csv read_table"),
        _named(1, "sep delimiter header names index_col usecols"),
        _BadLines("1.3"),
        Respelt("2.2", "delim_whitespace", {True: r"r'\s+'", False: None}, "sep"),
        Dropped("1.4", "squeeze", [False], "Call `.squeeze('columns')` on the result."),
        Dropped("2.0", "date_parser", [None], "Pass `date_format`, or call `pd.to_datetime`."),
    ),
    (under("pandas", "read_csv read_table to_datetime"), Dropped("2.0", "infer_datetime_format")),
    (["pandas.read_excel"], Renamed("0.21", "sheetname", "sheet_name"), Dropped("1.1", "encoding")),
    (
        ["pandas.concat"],
        _named(1, "axis join"),
        Dropped("0.25", "join_axes", [None], "Call `reindex`."),
    ),
    ([".drop"], _named(1, "axis")),
    ([".dropna"], _named(0, "axis how thresh subset inplace")),
    ([".drop_duplicates"], _named(1, "keep inplace")),
    ([".any", ".all"], _named(0, "axis")),
    ([".set_index"], _named(1, "drop append inplace")),
    ([".sort_values"], _named(1, "axis ascending inplace")),
    ([".pivot"], _named(0, "index columns values")),
    ([".split", ".rsplit"], _named(1, "n expand")),
    ([".fillna"], _FillMethod("2.1")),
    ([".sort_index"], _SortBy("0.17")),
    ([".to_csv"], Renamed("1.5", "line_terminator", "lineterminator")),
    ([".to_excel"], Dropped("1.5", "encoding")),
)
_DISTINCTIVE = ("fillna", "dropna", "drop_duplicates", "sort_index", "to_csv", "to_excel")


@rule(
    "pandas/arguments",
    on=_ARGUMENTS.triggers,
    changed="0.17",
    errors=[
        "TypeError: DataFrame.drop() takes from 1 to 2 positional arguments but 3 were given",
        "TypeError: read_csv() got an unexpected keyword argument 'error_bad_lines'",
        "TypeError: NDFrame.fillna() got an unexpected keyword argument 'method'",
    ],
)
def arguments(call: Call) -> Match | None:
    """Follow arguments that were renamed, dropped or made keyword-only.

    Among them are the axis of `drop` and `concat`, `fillna(method=)`, `error_bad_lines` and
    `delim_whitespace`.

         import pandas as pd
        -features = pd.DataFrame({'x': [1], 'y': [0]}).drop('y', 1)
        +features = pd.DataFrame({'x': [1], 'y': [0]}).drop('y', axis=1)
    """
    match = _ARGUMENTS.match(call)
    if call.receiver and call.method == "sort_values":  # a series has no `by`
        return match if is_frame(call.receiver) else None
    if call.receiver and call.method in ("split", "rsplit"):
        return match if is_text_accessor(call.receiver) else None
    if match is None or call.receiver is None or table(call.receiver):
        return match
    is_axis = call.method == "drop" and [arg.literal for arg in call.args[1:]] in ([0], [1])
    if not ((is_axis or call.method in _DISTINCTIVE) and may_be_table(call.receiver)):
        return None
    doubt = f"`{call.receiver.text}` is taken for a frame, as it has `{call.method}`"
    return replace(match, is_safe=False, evidence=doubt)
