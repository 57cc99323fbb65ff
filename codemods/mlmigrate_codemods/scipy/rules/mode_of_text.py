from mlmigrate.api import Call, Match, Primitive, Subscript, fix, report, rule

_REFUSAL = "Argument `a` is not recognized as numeric."
_MESSAGE = "`mode` takes only numbers now."
_HELPER = '''\
def {name}(values, keepdims=True):
    """Return the least of a vector's most frequent values and its count, as `stats.mode` did."""
    counts = collections.Counter(x for x in numpy.asarray(values, dtype=object) if x == x)
    value = min(counts, key=lambda x: (-counts[x], x))
    return ([value], [counts[value]]) if keepdims else (value, counts[value])'''


@rule(
    "scipy/mode-of-text",
    on="scipy.stats.mode()",
    changed="1.11",
    errors=[f"TypeError: {_REFUSAL}"],
)
def mode_of_text(call: Call) -> Match | None:
    """Count strings in a helper, since `stats.mode` takes only numbers now.

    That is done where the code picks the one value out of the result, as in `mode(names)[0][0]`.
    Other uses are reported.
    """
    values = call.arg(0, "a")
    if values is None:
        return None
    is_text = any(fact.type is str for fact in values.items().of(Primitive))
    if not (is_text or call.has_failed_with(_REFUSAL)):
        return None
    is_plain = len(call.args) == 1 and set(call.keywords) <= {"keepdims"} and not call.unpacks
    if is_plain and isinstance(call.parent, Subscript) and _is_first(call.parent):
        edit = call.function.replace("{helper}", helper=call.helper("mode_of", _HELPER))
        return fix(call, _MESSAGE, edit, safe=False)
    advice = "Take the most frequent from `np.unique(values, return_counts=True)`."
    return report(call, f"{_MESSAGE} {advice}")


def _is_first(part: Subscript) -> bool:
    return isinstance(part.parent, Subscript) and part.parent.index.literal == 0
