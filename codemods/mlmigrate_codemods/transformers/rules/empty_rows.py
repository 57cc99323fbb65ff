import ast

from mlmigrate.api import Call, Match, Node, Subscript, fix, rule
from mlmigrate_codemods.transformers.common.evidence import (
    called_models,
    may_be_none,
    model_calls,
    predates,
)
from mlmigrate_codemods.transformers.common.inputs import argument

_HELPER = '''\
def {name}(mask):
    """A row that is all padding is attended to in full."""
    return mask.masked_fill(mask.sum(-1, keepdim=True) == 0, 1)'''
_NAME = "unmask_empty_rows"
_KEEPING = {"to", "cuda", "cpu", "long", "view", "reshape", "contiguous"}
_ZEROS = ("torch.zeros", "numpy.zeros")
_CONVERTERS = ("torch.tensor", "torch.from_numpy", "torch.LongTensor")


@rule("transformers/empty-rows", on=ast.Call, only_at=model_calls, changed="4.21", silent=True)
def empty_rows(call: Call) -> Match | None:
    """Keep the values of rows whose attention mask is all 0, such as a document's spare chunks.

    The mask was an offset of -10000, which cancelled out in such a row. It gives other values
    now. The rule looks for masks that are cut from a block of zeros with three or more dimensions.
    """
    classes = [cls for cls in called_models(call) if cls.is_model]
    mask = argument(call, "attention_mask") if predates(call, classes, "4.21") else None
    if mask is None or may_be_none(mask) or _NAME in ast.unparse(mask.ast):
        return None
    block = _block_of_zeros(mask)
    if block is None:
        return None
    edit = mask.replace("{f}({mask})", f=mask.helper(_NAME, _HELPER), mask=mask)
    message = "A row whose mask is all 0 gives other values now."
    return fix(
        call, message, edit, safe=False, evidence=f"the mask starts as zeros at {block.where}"
    )


def _block_of_zeros(mask: Node) -> Node | None:
    pending = [mask]
    for node in pending:
        for origin in node.origins():
            if isinstance(origin, Call) and origin.qualname in _ZEROS:
                shape = origin.arg(0, "size", "shape")
                if len((shape and shape.children("elts")) or origin.args) > 2:
                    return origin
            pending += [inner for inner in _cut_from(origin) if inner not in pending]
    return None


def _cut_from(origin: Node) -> list[Node]:
    if isinstance(origin, Subscript):
        return [origin.receiver]
    if not isinstance(origin, Call):
        return []
    if origin.receiver and origin.method in _KEEPING:
        return [origin.receiver]
    return origin.args[:1] if origin.qualname in _CONVERTERS else []
