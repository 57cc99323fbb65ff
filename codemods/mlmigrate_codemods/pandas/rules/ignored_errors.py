from mlmigrate.api import Call, Match, fix, rule

_HELPER = '''\
def {name}(convert, values, **options):
    """The converted values, or the same ones if any of them does not convert."""
    try:
        return convert(values, **options)
    except (TypeError, ValueError):
        return values'''
_MESSAGE = "`errors='ignore'` is gone."
_CONVERTERS = [f"pandas.to_{kind}" for kind in ("numeric", "datetime", "timedelta")]


@rule(
    "pandas/ignored-errors",
    on=[*(f"{name}()" for name in _CONVERTERS), ".apply()"],
    changed="2.2",
    gone="3.0",
    errors=["ValueError: invalid error value specified"],
)
def ignored_errors(call: Call) -> Match | None:
    """Catch the error of a conversion in a helper, since `errors='ignore'` is gone."""
    if call.method == "apply":
        return _applied(call)
    errors = call.arg(1, "errors")
    if errors is None or errors.literal != "ignore" or not call.args or len(call.args) > 2:
        return None
    helper = call.helper("converted_if_possible", _HELPER)
    edits = (
        call.function.replace("{helper}", helper=helper),
        call.add_argument(0, str(call.qualname)),
        errors.delete(),
    )
    return fix(call, _MESSAGE, *edits, safe=False)


def _applied(call: Call) -> Match | None:
    """`apply` hands its other keywords on, as in `frame.apply(to_numeric, errors='ignore')`."""
    convert, errors = call.arg(0, "func"), call.keywords.get("errors")
    if not (convert and errors and convert.qualname in _CONVERTERS and errors.literal == "ignore"):
        return None
    helper = call.helper("converted_if_possible", _HELPER)
    edit = convert.replace("functools.partial({helper}, {f})", helper=helper, f=convert)
    return fix(call, _MESSAGE, edit, errors.delete(), safe=False)
