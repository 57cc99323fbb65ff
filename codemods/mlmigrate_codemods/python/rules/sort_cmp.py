from mlmigrate.api import Call, Function, Match, Primitive, fix, report, rule
from mlmigrate_codemods.python.common.nodes import containers


@rule(
    "python/sort-cmp",
    on=[".sort()", "builtins.sorted()"],
    changed="3.0",
    errors=[
        "TypeError: 'cmp' is an invalid keyword argument for sort()",
        "TypeError: sort() got an unexpected keyword argument 'cmp'",
    ],
    symptoms=[
        "TypeError: sort() takes no positional arguments",
        "TypeError: sorted expected 1 argument, got 2",
    ],
)
def sort_cmp(call: Call) -> Match | None:
    """Turn the comparison function of `sort` or `sorted` into a key.

    +import functools
    -ranked = sorted([1, 2], cmp=lambda a, b: b - a)
    +ranked = sorted([1, 2], key=functools.cmp_to_key(lambda a, b: b - a))
    """
    first = int(call.receiver is None)
    compare = call.arg(first, "cmp")
    if compare is None or call.callees:
        return None
    # The first argument of an array's `sort` is an axis.
    is_function = isinstance(compare, Function) or any(
        isinstance(o, Function) for o in compare.origins()
    )
    is_list = call.receiver is None or containers(call.receiver) == {"list"}
    if not (is_list or is_function or "cmp" in call.keywords):
        return None
    message = "Sorting takes no comparison function now."
    if (
        call.passes(None, "key")
        or len(call.args) > first + 1
        or Primitive(type(None), None) in compare.value
    ):
        return report(call, f"{message} Make one `key` of it with `functools.cmp_to_key`.")
    edit = compare.replace("functools.cmp_to_key({f})", f=compare)
    return fix(call, message, call.set_keyword(compare, "key"), edit, safe=True)
