import ast

from mlmigrate.api import (
    Call,
    Match,
    Node,
    Operation,
    Subscript,
    attribute_on,
    fix,
    is_string,
    rule,
    words,
)

_LIST_METHODS = words("append copy extend insert pop remove reverse sort")
_SPLITS = words("train test validation valid val dev eval")
_NEED_A_LIST = words("json.dump json.dumps random.shuffle numpy.random.shuffle")


@rule(
    "datasets/columns",
    on=ast.Subscript,
    changed="4.0",
    errors=[
        "TypeError: unsupported operand type(s) for +: 'Column' and 'Column'",
        "TypeError: Object of type Column is not JSON serializable",
    ],
)
def columns(node: Subscript) -> Match | None:
    """Read a whole column with `[:]` where the code needs the list or tensor that it was.

     from datasets import Dataset
     rows = Dataset.from_dict({'text': ['soup']})
    -texts = rows['text'] + ['bread']
    +texts = rows['text'][:] + ['bread']
    """
    if not isinstance(node.ast.ctx, ast.Load) or not _is_dataset(node.receiver):
        return None
    if not is_string(node.index) or node.index.value.constant in _SPLITS:
        return None
    if not any(map(_needs_values, node.uses())):
        return None
    edit = node.replace("{column}[:]", column=node)
    return fix(node, "A column is read lazily now, and is no list.", edit, safe=False)


def _is_dataset(node: Node) -> bool:
    """A dict of splits and a dataset have one class here, so a split's subscript counts too."""
    whole = node.definition
    if isinstance(whole, Subscript) and is_string(whole.index):
        node = whole.receiver
    return "datasets.Dataset" in node.library_classes


def _needs_values(use: Node) -> bool:
    parent = use.parent
    if isinstance(parent, Operation):
        return parent.operator == "+"
    if isinstance(parent, Call):
        return parent.qualname in _NEED_A_LIST
    return attribute_on(use) in _LIST_METHODS | {"tolist", "numpy", "to"}
