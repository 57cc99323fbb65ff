from mlmigrate.api import (
    Attribute,
    Call,
    Match,
    attribute_on,
    cannot_tell,
    fix,
    is_string,
    report,
    rule,
)
from mlmigrate_codemods.python.common.era import is_python2, may_be_python3, moot_on_python3
from mlmigrate_codemods.python.common.laziness import Kind, need_for_list
from mlmigrate_codemods.python.common.nodes import (
    callee,
    containers,
    is_builtin,
    is_iterated,
    last_word,
    receiving_call,
)

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["map", "filter", "zip"], "iterator"),
    **dict.fromkeys(["range", "xrange"], "range"),
    **dict.fromkeys([".keys", ".values", ".items"], "view"),
}


@rule(
    "python/lists",
    on=[f"{name}()" if "." in name else f"builtins.{name}()" for name in _KINDS],
    changed="3.0",
    errors=[
        "TypeError: 'range' object does not support item assignment",
        "TypeError: object of type 'map' has no len()",
        "TypeError: 'map' object is not subscriptable",
        "TypeError: 'dict_...' object is not subscriptable",
        "TypeError: 'dict_...' object does not support indexing",
    ],
    symptoms=[
        "RuntimeError: dictionary changed size during iteration",
        "TypeError: object of type '...' has no len()",
        "TypeError: '...' object is not subscriptable",
        "TypeError: unsupported operand type(s) for",
        "TypeError: can only concatenate list",
        "AttributeError: '...' object has no attribute",
    ],
)
@moot_on_python3
def lists(call: Call) -> Match | None:
    """Make a list of `map`, `filter`, `zip`, `range` or a dict's view where one is needed.

    That is where the result is indexed, changed, added, printed, read twice or given to a library,
    or where its source changes meanwhile. A result that is read once stays lazy.

        -sizes = map(len, ['a', 'bc'])
        +sizes = list(map(len, ['a', 'bc']))
         first = sizes[0]
         total = sum(map(len, ['a', 'bc']))
    """
    name = callee(call)
    if name not in _KINDS or not (_is_view(call) if call.receiver else is_builtin(call.function)):
        return None
    if name == "map" and call.args and call.args[0].literal is None:
        return report(call, "`map(None, ...)` is gone. Use `itertools.zip_longest`.")
    if name == "filter" and _filters_text(call):
        edit = call.replace("''.join({x})", x=call)
        return fix(call, "Filtering a string gave a string.", edit, safe=is_string(call.args[1]))
    need = need_for_list(call, _KINDS[name])
    if need is None:
        return None
    if not need.is_proved and may_be_python3(call):
        return cannot_tell(call)  # most readers go through it once, as they did through a list
    if need.is_shown and _KINDS[name] == "view" and may_be_python3(call):
        return cannot_tell(call)  # a printed view still shows its items
    is_tuple = name == "filter" and containers(call.args[-1]) == {"tuple"}
    edit = call.replace("tuple({x})" if is_tuple else _list_template(call), x=call)
    message = f"`{name.lstrip('.')}` no longer gives a list."
    evidence = f"the result {need.reason} at {need.use.where}"
    return fix(call, message, edit, safe=need.is_proved, evidence=evidence)


def _list_template(call: Call) -> str:
    """Old code often has a variable called `list`."""
    return "list({x})" if call.code("list").parts == ("list",) else "[*{x}]"


def _is_view(call: Call) -> bool:
    table, method = call.receiver, call.function
    if table is None or call.args or call.keywords or table.members(str(call.method)):
        return False
    was_dict = any(seen.is_a("builtins.dict") for seen in table.seen)
    if containers(table) == {"dict"} or table.library_bases or was_dict:
        return True
    # A sparse tensor has `values` too, and a data frame `keys`.
    is_array = any(attribute_on(use) not in (None, *dir(list)) for use in call.uses())
    is_opaque = not (table.value.known or table.library_classes) and isinstance(method, Attribute)
    return is_opaque and not is_array and (is_python2(call) or call.method != "values")


def _filters_text(call: Call) -> bool:
    user = receiving_call(call)
    if len(call.args) != 2 or not is_python2(call) or is_iterated(call):
        return False
    if callee(user) in ("int", "float"):
        return True
    return is_string(call.args[1]) and last_word(user) not in ("join", "list", "set", "iter")
