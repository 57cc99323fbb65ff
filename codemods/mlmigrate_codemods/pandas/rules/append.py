from mlmigrate.api import (
    Call,
    Code,
    Container,
    Match,
    Node,
    fix,
    is_discarded,
    is_opaque,
    report,
    rule,
)
from mlmigrate_codemods.pandas.common.frames import table

_MESSAGE = "`append` is gone."
_OPTIONS = ("ignore_index", "verify_integrity", "sort")


@rule(
    "pandas/append",
    on=".append()",
    changed="1.4",
    gone="2.0",
    errors=[
        "AttributeError: 'DataFrame' object has no attribute 'append'",
        "AttributeError: 'Series' object has no attribute 'append'",
        "FutureWarning: The ....append method is deprecated and will be removed from pandas",
    ],
)
def append(call: Call) -> Match | None:
    """Join frames with `pd.concat`, and make a row into a frame first.

    If the result of the call is thrown away, it is taken for a list's `append` and left alone. If
    the argument may be either a row or a frame, the call is reported.

         import pandas as pd
         log = pd.DataFrame({'loss': [1.0]})
        -log = log.append({'loss': 0.5}, ignore_index=True)
        +log = pd.concat([log, pd.DataFrame([{'loss': 0.5}])], ignore_index=True)
    """
    whole, other = call.receiver, call.arg(0, "other", "to_append")
    if whole is None or other is None:
        return None
    found = table(whole)
    has_options = is_opaque(whole, "pandas") and any(name in call.keywords for name in _OPTIONS)
    if not found and not has_options:
        return None
    if is_discarded(call):
        return report(call, f"{_MESSAGE} Its result was never used here.") if found else None
    parts = _parts(whole, other, is_series=bool(found and found.kind == "Series"))
    if parts is None or call.unpacks:
        return report(call, f"{_MESSAGE} Use `pd.concat`, with `pd.DataFrame([row])` for a row.")
    edits = [call.function.replace("pandas.concat"), other.replace("{parts}", parts=parts)]
    edits += [] if call.args else [call.set_keyword(other, "objs")]
    edits += [call.set_keyword(a, name) for a, name in zip(call.args[1:], _OPTIONS, strict=False)]
    if any(map(_is_empty, whole.origins())):
        edits.append(call.replace("{call}.infer_objects()", call=call))
    return fix(call, _MESSAGE, *edits, safe=False)


def _is_empty(node: Node) -> bool:
    """Its columns are of objects, which `concat` lets decide the result's dtypes."""
    if not isinstance(node, Call) or node.qualname not in ("pandas.DataFrame", "pandas.Series"):
        return False
    if node.qualname == "pandas.Series":
        return not (node.passes(0, "data") or node.passes(2, "dtype"))
    return node.passes(2, "columns") and not node.passes(0, "data")


def _parts(whole: Node, other: Node, is_series: bool) -> Code | None:
    containers, found = {fact.type for fact in other.value.only(Container)}, table(other)
    if containers and containers <= {"list", "tuple"}:
        kinds = {(table(item) or (None,))[0] for item in other.item_sources()}
        if is_series or kinds == {"DataFrame"}:
            items = {f"item{n}": item for n, item in enumerate(other.children("elts"))}
            holes = ", ".join(f"{{{name}}}" for name in items) or "*{other}"
            return other.code(f"[{{whole}}, {holes}]", whole=whole, other=other, **items)
        if kinds == {"Series"} or other.items().only(Container):
            template = "[{whole}, pandas.DataFrame({other})]"
        else:
            return None
    elif is_series or (found and found.kind == "DataFrame"):
        template = "[{whole}, {other}]"
    elif containers == {"dict"} or (found and found.kind == "Series"):
        template = "[{whole}, pandas.DataFrame([{other}])]"
    else:
        return None
    return other.code(template, whole=whole, other=other)
