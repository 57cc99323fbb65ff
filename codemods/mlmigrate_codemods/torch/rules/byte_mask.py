import ast

from mlmigrate.api import (
    Call,
    Match,
    Node,
    Operation,
    Project,
    Subscript,
    attribute_on,
    fix,
    provenance,
    rule,
)
from mlmigrate_codemods.torch.common.evidence import both_forms, looks_like_tensor, tensor, versions
from mlmigrate_codemods.torch.common.masks import TAKE_MASKS, is_untyped, mask_of

_MESSAGE = "A mask has to be bool now."


@rule(
    "torch/byte-mask",
    on=[
        *both_forms(*TAKE_MASKS),
        "torch.where()",
        ast.Subscript,
        ast.UnaryOp,
    ],
    changed="1.2",
    errors=[
        "RuntimeError: masked_fill_ only supports boolean masks",
        "RuntimeError: masked_select: expected BoolTensor for mask",
        "UserWarning: ... with dtype torch.uint8... is now deprecated",
    ],
)
def byte_mask(node: Node) -> Match | None:
    """Convert a uint8 mask with `.bool()` where it is used as a mask.

    Masking functions refuse bytes, and `~` on them is bitwise now, giving 254 and 255. The
    conversion stands at the use, so byte images and `1 - mask` stay as they are.

         mask = torch.ByteTensor([1, 0])
        -x = torch.ones(2).masked_fill(mask, 0)
        +x = torch.ones(2).masked_fill(mask.bool(), 0)
    """
    if isinstance(node, Call):
        return _as_argument(mask_of(node))
    if isinstance(node, Subscript):
        is_indexable = tensor(node.receiver) or not node.receiver.value.known
        candidates = [*(node.index.children("elts") or [node.index])] if is_indexable else []
    else:
        is_logical = isinstance(node.ast.op, ast.Invert) and versions(node).starts_before("1.2")
        candidates = [node.child("operand")] if is_logical else []
    masks = [
        mask
        for mask in candidates
        if tensor(mask).dtypes - {"bool"} == {"byte"} and tensor(mask).rank != 0
    ]
    if not masks:
        return None
    edits = [mask.replace("{x}.bool()", x=mask) for mask in masks]
    # An array takes bytes for positions, and bools for a mask.
    may_be_array = isinstance(node, Subscript) and not looks_like_tensor(node.receiver)
    is_sure = not may_be_array and all(tensor(mask).has_sure_dtype for mask in masks)
    return fix(masks[0], _MESSAGE, *edits, safe=is_sure, evidence=provenance(masks[0]))


def _as_argument(mask: Node | None) -> Match | None:
    """Here nothing but a mask is accepted, so the conversion is harmless."""
    if mask is None:
        return None
    if "byte" in tensor(mask).dtypes:
        evidence = provenance(mask)
    elif is_untyped(mask) and versions(mask).starts_before("1.2") and not _is_computed(mask):
        source = next(filter(mask.is_connected_to, mask.project.shared(_byte_tensors)), None)
        if source is None:
            return None
        evidence = f"its dtype is unknown, and the project makes byte tensors, as at {source.where}"
    else:
        return None
    return fix(mask, _MESSAGE, mask.replace("{x}.bool()", x=mask), safe=True, evidence=evidence)


def _is_computed(mask: Node) -> bool:
    """A comparison needs nothing, and `1 - m` is for torch/mask-arithmetic."""
    is_converted = any(attribute_on(part) == "bool" for part in mask.walk())
    return is_converted or all(isinstance(origin, Operation) for origin in mask.origins())


def _byte_tensors(project: Project) -> list[Node]:
    calls = (
        node for word in ("Byte", "byte", "uint8") for node in project.mentioning(word, ast.Call)
    )
    return [node for node in calls if isinstance(node, Call) and tensor(node).dtypes == {"byte"}]
