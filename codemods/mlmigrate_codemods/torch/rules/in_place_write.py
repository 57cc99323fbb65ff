import ast

from mlmigrate.api import Call, Match, Node, Subscript, item_assignments, report, rule
from mlmigrate_codemods.torch.common.evidence import (
    both_forms,
    is_written_here,
    name_of,
    operands,
    tensor,
)
from mlmigrate_codemods.torch.model.facts import Grad


@rule(
    "torch/in-place-write",
    on=[ast.Assign, *both_forms("chunk", "split", "unbind")],
    only_at=item_assignments,
    changed="1.7",
    silent=True,
    impact="crash",
    symptoms=[
        "RuntimeError: Output 0 of SplitBackward0 is a view and is being modified inplace",
        "RuntimeError: unsupported operation: some elements of the input tensor and the written-to",
    ],
)
def in_place_write(node: Node) -> Match | None:
    """Report writes that torch now refuses: to a piece of `chunk` or `split`, or from overlap.

    The old result of `x[1:] = x[:-1]` depended on the order of the copy, and other views may
    rely on a write to a piece, so nothing is edited.
    """
    if isinstance(node, Call):
        whole = operands(node)[0]
        pieces = node.item_uses() if tensor(whole).grad >= Grad.LEAF else ()
        write = next(filter(is_written_here, pieces), None)
        advice = "Compute it out of place, or take the pieces by slicing."
        message = f"A piece of `{name_of(node)}` can no longer be changed in place. {advice}"
        evidence = f"it comes from `{node.text}` at {node.where}"
        return report(write, message, evidence) if write else None
    target, source = node.children("targets")[0], node.child("value")
    if not (isinstance(target, Subscript) and isinstance(source, Subscript)):
        return None
    is_same = tensor(target.receiver) and target.receiver.is_spelt_like(source.receiver)
    if is_same and _is_shifted(target.index, source.index):
        return report(source, "Source and target overlap, which raises now. Clone the source.")
    return None


def _is_shifted(first: Node, second: Node) -> bool:
    """Examples are `1:` and `:-1`."""
    for head, tail in ((first, second), (second, first)):
        match head.ast, tail.ast:
            case ast.Slice(ast.Constant(), None, None), ast.Slice(None, ast.UnaryOp(), None):
                return True
    return False
