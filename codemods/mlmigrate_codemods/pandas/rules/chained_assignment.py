import ast

from mlmigrate.api import (
    Attribute,
    Call,
    Container,
    Match,
    Node,
    Primitive,
    Subscript,
    fix,
    is_discarded,
    is_project_member,
    report,
    rule,
)
from mlmigrate_codemods.pandas.common.frames import column_of, is_mask, may_be_table, table
from mlmigrate_codemods.pandas.common.object_columns import allowing_objects

_IN_PLACE = ("fillna", "replace", "clip", "interpolate", "where", "mask", "ffill", "bfill")
_MESSAGE = "A change to a column that was taken from a frame no longer reaches the frame."
_ADVICE = f"{_MESSAGE} Assign in one step, as in `df.loc[rows, column] = value`."


@rule(
    "pandas/chained-assignment",
    on=[ast.Subscript, *(f".{name}()" for name in _IN_PLACE)],
    changed="2.2",
    impact="numbers",
    errors=["ChainedAssignmentError: A value is being set on a copy of a DataFrame or Series"],
)
def chained_assignment(node: Call | Subscript) -> Match | None:
    """Write to the frame itself, since in pandas 3 its columns are copies.

    Covers `df[c][rows] = v`, also through `.loc` and `.iloc`, and `inplace=True` on `df[c]`.

         import pandas as pd
         frame = pd.DataFrame({'age': [22, None]})
        -frame['age'].fillna(30, inplace=True)
        +frame['age'] = frame['age'].fillna(30)
    """
    return _in_place(node) if isinstance(node, Call) else _store(node)


def _column(node: Node) -> tuple[Node, Node | str] | None:
    """A list of columns was a copy all along."""
    is_guess = isinstance(node, Attribute) and not node.receiver.is_class_certain
    if is_guess and is_project_member(node, node.ast.attr):
        return None  # it is rather an object of the project's that holds a frame
    found = column_of(node)
    return None if found is None or (isinstance(found[1], Node) and _is_list(found[1])) else found


def _is_list(key: Node) -> bool:
    """What may also be one name is taken for that, since a change to a copy has no use."""
    return bool(key.items()) and not any(fact.type is str for fact in key.value.of(Primitive))


def _in_place(call: Call) -> Match | None:
    flag, column = call.keywords.get("inplace"), call.receiver
    if flag is None or flag.literal is not True or column is None:
        return None
    found = _column(column)
    if isinstance(column, Subscript) and call.method == "fillna" and not table(column.receiver):
        # Assigning back is right for a dict of frames as well.
        is_name = not (_is_list(column.index) or is_mask(column.index))
        is_column = is_name and may_be_table(column.receiver)
        found = (column.receiver, column.index) if is_column else None
    if found is None:
        return None
    if not is_discarded(call) or not column.is_pure:
        return report(call, _ADVICE)
    template = "{frame}[{name}] = {call}"
    edit = call.statement.replace(template, frame=found[0], name=found[1], call=call)
    return fix(call, _MESSAGE, edit, flag.delete(), safe=False)


def _store(node: Subscript) -> Match | None:
    if not isinstance(node.ast.ctx, ast.Store):
        return None
    column, rows, indexer = node.receiver, node.index, ""
    if isinstance(column, Attribute) and column.name in ("loc", "iloc", "at", "iat"):
        indexer = column.name
        column = column.receiver
    found = _column(column)
    if found is None:
        return None
    frame, name = found
    labels = getattr(table(frame), "rows", None)
    is_label = is_mask(rows) or (labels in ("range", "int") and not isinstance(rows.ast, ast.Slice))
    takes_list = False
    if indexer in ("loc", "at") or (not indexer and (is_label or isinstance(rows.literal, str))):
        takes_list = indexer != "loc" and _fills_cell_with_list(node)
        accessor = indexer or ("at" if takes_list else "loc")
        template = f"{{frame}}.{accessor}[{{rows}}, {{name}}]"
    elif (indexer or isinstance(rows.ast, ast.Slice)) and frame.is_pure:
        template = f"{{frame}}.{indexer or 'iloc'}[{{rows}}, {{frame}}.columns.get_loc({{name}})]"
    else:
        return report(node, _ADVICE)
    edit = node.replace(template, frame=frame, rows=rows, name=name)
    room = allowing_objects(node.statement, frame, name) if takes_list else None
    return fix(node, _MESSAGE, edit, *filter(None, [room]), safe=False)


def _fills_cell_with_list(target: Subscript) -> bool:
    """`loc` would spread the items over several cells."""
    is_one_row = not (is_mask(target.index) or target.index.value.of(Container))
    values = target.parent.children("value")
    return is_one_row and any(value.value.of(Container) for value in values)
