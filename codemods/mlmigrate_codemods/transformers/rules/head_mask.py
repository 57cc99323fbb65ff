import ast

from mlmigrate.api import Call, Match, Node, fix, provenance, report, rule
from mlmigrate_codemods.transformers.common.evidence import called_models, may_be_none, models_in
from mlmigrate_codemods.transformers.common.inputs import argument

_ADVICE = "Zero those heads' columns in the attention's output projection, or pin 4.x."


@rule(
    "transformers/head-mask",
    on=ast.Call,
    changed="5.0",
    impact="numbers",
    errors=["AttributeError: 'BertModel' object has no attribute 'get_head_mask'"],
)
def head_mask(call: Call) -> Match | None:
    """Report head masks, which are ignored now, and head pruning, which is gone.

    A mask that is only ever None is not reported, and `get_head_mask` of such a mask is replaced by
    a list.

         from transformers import BertModel
         bert = BertModel.from_pretrained('bert-base-cased')
        -masks = bert.get_head_mask(None, 12)
        +masks = [None] * 12
    """
    if call.method in ("prune_heads", "get_head_mask") and not call.callees:
        if not models_in(call.receiver):
            return None
        mask, count = call.arg(0, "head_mask"), call.arg(1, "num_hidden_layers")
        message = f"`{call.method}` is gone, along with head masks."
        if call.method == "get_head_mask" and mask and count and not _is_given(mask):
            return fix(call, message, call.replace("[None] * {n}", n=count), safe=False)
        return report(call, f"{message} {_ADVICE}")
    mask = argument(call, "head_mask") if called_models(call) else None
    if mask is None or not _is_given(mask):
        return None
    return report(call, f"`head_mask` is ignored now. {_ADVICE}", provenance(mask))


def _is_given(mask: Node) -> bool:
    """A parameter that only hands on its default does not count."""
    return any(
        not isinstance(origin.ast, ast.arg)
        and not isinstance(origin.parent.ast, ast.DictComp)  # a batch, whose keys are unknown
        and origin.value.constant is not None
        and getattr(origin, "method", None) != "get_head_mask"
        and origin.items().constant is not None
        for origin in mask.origins()
    ) or not (may_be_none(mask) or mask.value.known or _is_converted(mask))


def _is_converted(mask: Node) -> bool:
    return getattr(mask.definition, "method", None) == "get_head_mask"
