import ast
from collections.abc import Iterable

from mlmigrate.api import Call, Match, Node, Subscript, fix, item_assignments, report, rule
from mlmigrate_codemods.torch.common.evidence import (
    both_forms,
    is_assigned,
    is_written_here,
    name_of,
    operands,
    tensor,
)
from mlmigrate_codemods.torch.model.facts import Grad

_OVERLAP = "some elements of the input tensor and the written-to"
_PIECE = "is a view and is being modified inplace"


def _writes_in(module: Node) -> Iterable[Node]:
    """Only a run shows that another assignment overlaps."""
    has_run = module.project.has_run
    return module.all_in_file(ast.Assign, ast.AugAssign) if has_run else item_assignments(module)


@rule(
    "torch/in-place-write",
    on=[ast.Assign, ast.AugAssign, *both_forms("chunk", "split", "unbind")],
    only_at=_writes_in,
    changed="1.7",
    silent=True,
    impact="crash",
    symptoms=[
        f"RuntimeError: Output 0 of ... {_PIECE}",
        f"RuntimeError: unsupported operation: {_OVERLAP}",
    ],
)
def in_place_write(node: Node) -> Match | None:
    """Keep writes that torch now refuses: to a piece of `chunk` or `split`, or from overlap.

    `unsafe_chunk` and `unsafe_split` give pieces that may be changed, if nothing else uses the
    whole. The old result of `x[1:] = x[:-1]` depended on the order of the copy, so the source is
    cloned only where `migrate run` has seen the write fail.
    """
    if isinstance(node, Call):
        return _written_piece(node)
    source = node.child("value")
    if node.has_failed_with(_OVERLAP):
        edit = source.replace("{x}.clone()", x=source)
        return fix(source, "Source and target overlap, which raises now.", edit, safe=False)
    target = next(iter(node.children("targets")), None)
    if not (isinstance(target, Subscript) and isinstance(source, Subscript)):
        return None
    is_same = tensor(target.receiver) and target.receiver.is_spelt_like(source.receiver)
    if is_same and _is_shifted(target.index, source.index):
        return report(source, "Source and target overlap, which raises now. Clone the source.")
    return None


def _written_piece(call: Call) -> Match | None:
    whole, name = operands(call)[0], name_of(call)
    is_tracked = tensor(whole).grad >= Grad.LEAF
    writes = filter(is_written_here, call.item_uses() if is_tracked or call.project.has_run else ())
    write = next((each for each in writes if is_tracked or each.has_failed_with(_PIECE)), None)
    if write is None or whole is None:
        return None
    message = f"A piece of `{name}` can no longer be changed in place."
    evidence = f"it comes from `{call.text}` at {call.where}"
    if name == "unbind" or _has_other_readers(whole) or "split_size_or_sections" in call.keywords:
        advice = "Compute it out of place, or take the pieces by slicing."
        return report(write, f"{message} {advice}", evidence)
    edit = call.function.rename(f"unsafe_{name}" if call.receiver else f"torch.unsafe_{name}")
    return fix(write, message, edit, safe=False, evidence=evidence)


def _has_other_readers(whole: Node) -> bool:
    """Autograd would not know of the write when it goes back through those."""
    uses = (use for use in whole.definition.uses() if use.scope == whole.scope)
    return any(use not in (whole, whole.definition) and not is_assigned(use) for use in uses)


def _is_shifted(first: Node, second: Node) -> bool:
    """Examples are `1:` and `:-1`."""
    for head, tail in ((first, second), (second, first)):
        match head.ast, tail.ast:
            case ast.Slice(ast.Constant(), None, None), ast.Slice(None, ast.UnaryOp(), None):
                return True
    return False
