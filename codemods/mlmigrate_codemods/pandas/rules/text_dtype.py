import ast

from mlmigrate.api import (
    Attribute,
    Call,
    Match,
    Node,
    Operation,
    Subscript,
    fix,
    is_opaque,
    report,
    rule,
)
from mlmigrate_codemods.pandas.common.frames import table

_MESSAGE = "Text has the dtype `str` now, and no longer `object`."
_OBJECT = ("builtins.object", "numpy.object")
_NEITHER = "({x} != {kind}) & ({x} != 'str')"


@rule("pandas/text-dtype", on=ast.Compare, changed="3.0", silent=True)
def text_dtype(node: Operation) -> Match | None:
    """Let a search for columns of text by the dtype `object` find those of `str` too.

     import pandas as pd
     frame = pd.DataFrame({'name': ['a']})
    -is_text = frame['name'].dtype == object
    +is_text = frame['name'].dtype in (object, 'str')
    """
    dtype, kind = node.left, node.right
    if node.operator in ("in", "not in"):
        return _among(node, dtype, kind)
    if not _is_object(kind) or node.operator not in ("==", "!=") or _knows_text(node):
        return None
    is_equal = node.operator == "=="
    if _is_one_dtype(dtype):
        template = f"{{x}} {'in' if is_equal else 'not in'} ({{kind}}, 'str')"
    elif not _are_dtypes(dtype):
        return None
    elif dtype.is_pure:
        template = "({x} == {kind}) | ({x} == 'str')" if is_equal else _NEITHER
    else:
        return report(node, f"{_MESSAGE} Test for both.")
    return fix(node, _MESSAGE, node.replace(template, x=dtype, kind=kind), safe=False)


def _among(test: Node, dtype: Node, kinds: Node) -> Match | None:
    items = kinds.definition.children("elts")
    if not any(map(_is_object, items)) or any(item.literal in ("str", "string") for item in items):
        return None
    if _knows_text(test) or not _is_one_dtype(dtype):
        return None
    if kinds != kinds.definition:
        return fix(test, _MESSAGE, kinds.replace("[*{x}, 'str']", x=kinds), safe=False)
    holes = {f"x{number}": item for number, item in enumerate(items)}
    template = "[" + "".join(f"{{{name}}}, " for name in holes) + "'str']"
    return fix(test, _MESSAGE, kinds.replace(template, **holes), safe=False)


def _is_object(kind: Node) -> bool:
    return kind.literal in ("object", "O") or kind.qualname in _OBJECT


def _knows_text(test: Node) -> bool:
    others = (node for node in test.parent.walk() if isinstance(node.ast, ast.Compare))
    names = (node.name for node in test.parent.walk() if isinstance(node, Attribute))
    return "StringDtype" in names or any(
        side.literal in ("str", "string") for o in others for side in o.children("comparators")
    )


def _is_one_dtype(node: Node) -> bool:
    if isinstance(node, Attribute) and node.name == "dtype":
        return bool(table(node.receiver))
    if isinstance(node, Subscript):
        return _are_dtypes(node.receiver)
    loop = node.definition.parent
    loop = loop.parent if isinstance(loop.ast, ast.Tuple) else loop
    return any(map(_gives_dtypes, loop.children("iter")))


def _gives_dtypes(source: Node) -> bool:
    """Tell whether it is a table's dtypes, perhaps paired with their positions or names."""
    if isinstance(source, Call):
        return any(map(_are_dtypes, filter(None, [source.receiver, *source.args])))
    return _are_dtypes(source)


def _are_dtypes(node: Node) -> bool:
    if not (isinstance(node, Attribute) and node.name == "dtypes" and node.imports("pandas")):
        return False
    return bool(table(node.receiver)) or is_opaque(node.receiver, "pandas", "numpy")
