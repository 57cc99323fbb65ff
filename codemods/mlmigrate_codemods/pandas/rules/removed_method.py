from mlmigrate.api import (
    Call,
    Container,
    Edit,
    Fact,
    Match,
    Node,
    fix,
    is_discarded,
    is_project_member,
    rule,
)
from mlmigrate_codemods.pandas.common.frames import (
    is_frame,
    is_series,
    is_surely_table,
    may_be_table,
    table,
)

_METHODS = {
    "order": ("0.17", "sort_values"),
    "sort": ("0.17", "sort_values"),
    "reshape": ("0.19", ""),
    "nonzero": ("0.24", ""),
    "ravel": ("2.2", ""),
    "get_value": ("0.21", ""),
    "set_value": ("0.21", ""),
    "as_matrix": ("0.24", "to_numpy"),
    "get_values": ("0.25", "to_numpy"),
    "mad": ("1.5", ""),
    "iteritems": ("1.5", "items"),
    "applymap": ("2.1", "map"),
}
_MAD = "({x} - {x}.mean()).abs().mean()"
_DISTINCTIVE = ("as_matrix", "applymap")


@rule(
    "pandas/removed-method",
    on=[f".{name}()" for name in _METHODS],
    changed="0.17",
    errors=[
        "AttributeError: 'DataFrame' object has no attribute 'as_matrix'",
        "AttributeError: 'Series' object has no attribute 'iteritems'",
    ],
)
def removed_method(call: Call) -> Match | None:
    """Replace `as_matrix`, `iteritems`, `applymap`, `get_value`, `set_value`, `sort` and `order`.

    A series' `reshape`, `ravel` and `nonzero` go through its array, and its `mad` is spelt out.
    The receiver must be a frame or a series: SciPy's rotations still have `as_matrix`.

         import pandas as pd
        -features = pd.DataFrame({'a': [1]}).as_matrix(columns=['a'])
        +features = pd.DataFrame({'a': [1]})[['a']].to_numpy()
    """
    owner, old = call.receiver, call.method or ""
    if owner is None or call.unpacks or not call.project.ranges["pandas"].reaches(_METHODS[old][0]):
        return None
    is_sure = table(owner) is not None
    if not is_sure and not (old in _DISTINCTIVE and _is_likely(owner, old)):
        return None
    edits = _rewrite(call, owner, old)
    doubt = "" if is_sure else f"`{owner.text}` is taken for a frame, as it has `{old}`"
    return fix(call, f"`{old}` is gone.", *edits, safe=is_sure, evidence=doubt) if edits else None


def _is_likely(owner: Node, method: str) -> bool:
    rivals = owner.project.mentioning("Rotation" if method == "as_matrix" else ".style")
    return may_be_table(owner) and not is_project_member(owner, method) and not any(rivals)


def _rewrite(call: Call, owner: Node, old: str) -> list[Edit]:
    renaming = call.function.rename(_METHODS[old][1] or old)
    if old in ("get_value", "set_value"):
        return _scalar_access(call, owner, is_store=old == "set_value")
    if old in ("reshape", "nonzero", "ravel"):
        template = "{series}.to_numpy()" if is_surely_table(owner) else "numpy.asarray({series})"
        return [owner.replace(template, series=owner)] if is_series(owner) else []
    if old == "mad":
        template = _MAD if owner.is_pure else "{x}.pipe(lambda x: (x - x.mean()).abs().mean())"
        is_plain = is_series(owner) and not (call.args or call.keywords)
        return [call.replace(template, x=owner)] if is_plain else []
    if old == "sort":
        by = call.arg(0, "columns")
        if not is_frame(owner) or by is None or len(call.args) > 1:
            return []
        return [renaming, *([call.set_keyword(by, "by")] if not call.args else [])]
    if old == "order":
        return [renaming] if is_series(owner) and not call.args else []
    columns = call.arg(0, "columns") if old == "as_matrix" else None
    if columns is None:
        return [renaming]
    if columns.literal is None:
        return [renaming, columns.delete()]
    if is_series(owner):
        return []
    if columns.value.is_certain and all(_is_list(fact) for fact in columns.value):
        return [call.replace("{frame}[{columns}].to_numpy()", frame=owner, columns=columns)]
    # Unlike an index, `reindex` takes a tuple, and None for all columns.
    template = "{frame}.reindex(columns={columns}).to_numpy()"
    return [call.replace(template, frame=owner, columns=columns)]


def _is_list(fact: Fact) -> bool:
    return isinstance(fact, Container) and fact.type == "list"


def _scalar_access(call: Call, owner: Node, is_store: bool) -> list[Edit]:
    labels = call.args[:-1] if is_store else call.args
    if call.keywords or len(labels) not in (1, 2) or (is_store and not is_discarded(call)):
        return []
    if len(labels) == 2 and is_series(owner):  # the second is `takeable`
        return []
    template = "{x}.at[{row}, {column}]" if len(labels) == 2 else "{x}.at[{row}]"
    cell = call.code(template, x=owner, row=labels[0], column=labels[-1])
    if is_store:
        return [call.statement.replace("{cell} = {value}", cell=cell, value=call.args[-1])]
    return [call.replace("{cell}", cell=cell)]
