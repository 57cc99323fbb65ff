import ast

from mlmigrate.api import Attribute, Call, Match, Node, Operation, Subscript, fix, rule
from mlmigrate_codemods.pandas.common.frames import may_be_array

_SPELLINGS = ("datetime64[ns]", "<M8[ns]", "M8[ns]")


def _has_unit(module: Node) -> bool:
    return module.imports("pandas") and module.project.has_word("[ns]")


@rule("pandas/date-unit", on=ast.Compare, changed="3.0", silent=True, only_if=_has_unit)
def date_unit(node: Operation) -> Match | None:
    """Let a test for the dtype `datetime64[ns]` accept dates in any unit.

    All dates were in nanoseconds. Now their unit follows from the data that they were made of.

         import pandas as pd
         days = pd.to_datetime(['2020-01-01'])
        -is_date = days.dtype == 'datetime64[ns]'
        +is_date = pd.api.types.is_datetime64_dtype(days.dtype)
    """
    if node.operator not in ("==", "!=") or not node.imports("pandas"):
        return None
    dtype, kind = node.left, node.right
    name = kind.arg(0) if isinstance(kind, Call) and kind.qualname == "numpy.dtype" else kind
    if name is None or name.literal not in _SPELLINGS or not _is_dtype(dtype):
        return None
    negation = "not " if node.operator == "!=" else ""
    edit = node.replace(f"{negation}pandas.api.types.is_datetime64_dtype({{x}})", x=dtype)
    return fix(node, "Dates are no longer always in nanoseconds.", edit, safe=False)


def _is_dtype(node: Node) -> bool:
    if isinstance(node, Subscript):
        is_one = not isinstance(node.index.ast, ast.Slice | ast.List)
        return is_one and isinstance(node.receiver, Attribute) and node.receiver.name == "dtypes"
    return isinstance(node, Attribute) and node.name == "dtype" and not may_be_array(node.receiver)
