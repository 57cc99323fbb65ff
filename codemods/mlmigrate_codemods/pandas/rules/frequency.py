import re

from mlmigrate.api import Call, Match, Node, fix, is_opaque, report, rule

_UNITS = {"H": "h", "BH": "bh", "CBH": "cbh", "T": "min", "S": "s", "L": "ms", "U": "us", "N": "ns"}
_PERIODS = _UNITS | {"A": "Y"}
_OFFSETS = _UNITS | {name: f"{name}E" for name in ("M", "BM", "SM", "CBM", "Q", "BQ", "Y", "BY")}
_OFFSETS |= {"A": "YE", "BA": "BYE", "AS": "YS", "BAS": "BYS"}
_ALIAS = re.compile(r"(?<![A-Za-z])(?<![A-Z]-)[A-Z]+(?![A-Za-z])")  # not the `DEC` of `Q-DEC`
_PERIOD_MAKERS = ("pandas.period_range", "pandas.Period", "pandas.PeriodIndex", "to_period")
# Each has the position of its frequency, and the aliases that have changed for it.
_TAKERS = {
    **{f"pandas.{kind}_range": (3, _OFFSETS) for kind in ("date", "bdate", "timedelta")},
    "pandas.DatetimeIndex": (1, _OFFSETS),
    "pandas.Grouper": (2, _OFFSETS),
    "pandas.TimeGrouper": (0, _OFFSETS),
    "pandas.tseries.frequencies.to_offset": (0, _OFFSETS),
    "pandas.period_range": (3, _PERIODS),
    "pandas.Period": (1, _PERIODS),
    **dict.fromkeys([".resample", ".asfreq"], (0, _OFFSETS)),
    **dict.fromkeys([".floor", ".ceil", ".round", ".rolling"], (0, _UNITS)),
    ".shift": (1, _OFFSETS),
    ".to_period": (0, _PERIODS),
}


@rule(
    "pandas/frequency",
    on=[f"{name}()" for name in _TAKERS],
    changed="2.2",
    gone="3.0",
    errors=["ValueError: Invalid frequency: ...", "FutureWarning: '...' is deprecated and will be"],
)
def frequency(call: Call) -> Match | None:
    """Respell the aliases of frequencies, such as `M` for a month's end and `H` for an hour.

    Periods keep `M`, `Q` and `Y`, so the change is only `likely` for a table that may have them.

         import pandas as pd
        -months = pd.date_range('2020-01-01', periods=3, freq='M')
        +months = pd.date_range('2020-01-01', periods=3, freq='ME')
    """
    owner = call.receiver
    is_pandas = owner and any(name.startswith("pandas.") for name in owner.library_classes)
    if call.callees or not call.imports("pandas"):
        return None
    if owner and not (is_pandas or is_opaque(owner, "pandas")):
        return None
    position, aliases = _TAKERS[call.qualname or f".{call.method}"]
    if owner and call.method in ("asfreq", "resample", "shift") and _holds_periods(call, owner):
        aliases = _PERIODS
    given = call.arg(position, "freq", "rule", "window")
    if given is None or not isinstance(old := given.value.constant, str):
        return None
    new = _ALIAS.sub(lambda found: aliases.get(found[0], found[0]), old)
    if new == old:
        return None
    is_same_for_periods = new == _ALIAS.sub(lambda found: _PERIODS.get(found[0], found[0]), old)
    if owner and not is_same_for_periods and call.project.has_word("to_period"):
        advice = f"Write `{new}` for `{old}`, unless the index holds periods."
        return report(call, f"This alias of a frequency has changed. {advice}")
    message = f"The frequency `{old}` is now `{new}`."
    if given.literal is ...:
        return report(call, message)
    is_safe = not owner or bool(is_pandas and is_same_for_periods)
    return fix(call, message, given.replace(repr(new)), safe=is_safe)


def _holds_periods(call: Call, owner: Node) -> bool:
    """`how` means something only for periods."""
    if call.method == "asfreq" and "how" in call.keywords:
        return True
    makers = [isinstance(o, Call) and (o.qualname or o.method) for o in owner.origins()]
    return bool(makers) and all(maker in _PERIOD_MAKERS for maker in makers)
