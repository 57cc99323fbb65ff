import ast

from mlmigrate.api import (
    Call,
    Edit,
    Match,
    Node,
    Subscript,
    fix,
    item_assignments,
    provenance,
    rule,
)
from mlmigrate_codemods.torch.common.crashes import seen_shapes
from mlmigrate_codemods.torch.common.evidence import is_always_tensor, tensor

_ERROR = "Index put requires the source and destination dtypes match"
_MESSAGE = "The dtypes have to match now."


@rule(
    "torch/index-put",
    on=ast.Assign,
    only_at=item_assignments,
    changed="1.2",
    symptoms=[f"RuntimeError: {_ERROR}"],
)
def index_put(statement: Node) -> Match | None:
    """Convert what is assigned through a tensor index to the target's dtype.

     x, rows = torch.zeros(3), torch.LongTensor([0, 2])
    -x[rows] = torch.LongTensor([1, 2])
    +x[rows] = torch.LongTensor([1, 2]).to(x.dtype)
    """
    target, value = statement.children("targets")[0], statement.child("value")
    if not isinstance(target, Subscript) or not target.receiver.is_pure:
        return None
    if isinstance(value, Call) and value.method == "to":
        return None
    if statement.has_failed_with(_ERROR) and seen_shapes(value):
        return fix(value, _MESSAGE, _converted(value, target), safe=False)
    indices = target.index.children("elts") or [target.index]
    if not any(tensor(index) and 0 not in tensor(index).ranks for index in indices):
        return None
    wanted, given = (
        {"long" if dtype == "index" else dtype for dtype in tensor(x).dtypes}
        for x in (target.receiver, value)
    )
    is_sure = tensor(target.receiver).has_sure_dtype and tensor(value).has_sure_dtype
    if not is_sure or wanted & given or 0 in tensor(value).ranks or not is_always_tensor(value):
        return None
    return fix(value, _MESSAGE, _converted(value, target), safe=True, evidence=provenance(value))


def _converted(value: Node, target: Subscript) -> Edit:
    return value.replace("{y}.to({x}.dtype)", y=value, x=target.receiver)
