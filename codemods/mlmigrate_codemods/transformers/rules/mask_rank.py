import ast

from mlmigrate.api import Call, Match, fix, provenance, rule
from mlmigrate_codemods.transformers.common.evidence import (
    called_models,
    may_be_none,
    model_calls,
    tensor_ranks,
)
from mlmigrate_codemods.transformers.common.inputs import argument


@rule(
    "transformers/mask-rank",
    on=ast.Call,
    only_at=model_calls,
    changed="5.0",
    symptoms=[
        "RuntimeError: expand(torch.BoolTensor",
        'NotImplementedError: "bitwise_and_cpu" not implemented for',
    ],
)
def mask_rank(call: Call) -> Match | None:
    """Give a 3-D attention mask a dimension for the heads.

     from transformers import BertModel
     bert = BertModel.from_pretrained('bert-base-cased')
     def causal(ids):
         mask = torch.ones(1, 8, 8)
    -    return bert(ids, attention_mask=mask)[0]
    +    return bert(ids, attention_mask=mask[:, None].bool())[0]
    """
    classes = called_models(call)
    if not classes or any(
        cls.is_part or "Choice" in cls.name or "Heads" in cls.name for cls in classes
    ):
        return None
    mask = argument(call, "attention_mask")
    if mask is None or tensor_ranks(mask) != {3} or may_be_none(mask):
        return None
    edit = mask.replace("{x}[:, None].bool()", x=mask)
    message = "An attention mask has 2 or 4 dimensions now."
    return fix(call, message, edit, safe=False, evidence=provenance(mask))
