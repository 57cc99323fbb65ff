import ast

from mlmigrate.api import Attribute, Match, fix, rule

_PARTS = {
    "weekday_name": ("0.23", "day_name()"),
    "week": ("1.1", "isocalendar().week.astype('int64')"),
    "weekofyear": ("1.1", "isocalendar().week.astype('int64')"),
}


@rule(
    "pandas/date-parts",
    on=[f".{name}" for name in _PARTS],
    changed="0.23",
    errors=["AttributeError: 'DatetimeProperties' object has no attribute 'weekofyear'"],
)
def date_parts(member: Attribute) -> Match | None:
    """Take the week from `isocalendar()`, and the name of the day from `day_name()`.

     import pandas as pd
    -names = pd.read_csv('a.csv', parse_dates=['day'])['day'].dt.weekday_name
    +names = pd.read_csv('a.csv', parse_dates=['day'])['day'].dt.day_name()
    """
    dates, (since, new) = member.receiver, _PARTS[member.name]
    is_accessor = isinstance(dates, Attribute) and dates.name == "dt"
    if not (is_accessor and isinstance(member.ast.ctx, ast.Load)):
        return None
    if member.imports("polars") or not member.project.ranges["pandas"].reaches(since):
        return None
    if any(test.qualname == "builtins.hasattr" and not holds for test, holds in member.conditions):
        return None  # a fallback for old releases
    edit = member.replace(f"{{dates}}.{new}", dates=dates)
    doubt = "a missing date has no integer for its week" if "week." in new else ""
    return fix(member, f"`dt.{member.name}` is gone.", edit, safe=not doubt, evidence=doubt)
