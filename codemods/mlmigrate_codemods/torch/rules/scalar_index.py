import ast
import re

from mlmigrate.api import (
    Array,
    Attribute,
    Call,
    Edit,
    Match,
    Name,
    Node,
    Operation,
    Subscript,
    attribute_on,
    cannot_tell,
    fix,
    method_called_on,
    provenance,
    report,
    rule,
)
from mlmigrate_codemods.torch.common.evidence import (
    is_of_another_class,
    is_opaque,
    may_predate,
    name_of,
    tensor,
    versions,
)
from mlmigrate_codemods.torch.common.numbers import needs_of
from mlmigrate_codemods.torch.dataparallel.gathered import gathered_operands
from mlmigrate_codemods.torch.model.facts import ANY_SHAPE, TENSOR, Grad, Tensor
from mlmigrate_codemods.torch.model.operations import REDUCTIONS
from mlmigrate_codemods.torch.model.shapes import is_number

_PASS_THROUGH = ("cpu", "numpy", "tolist", "detach")
_SCALAR_WORDS = {"loss", "cost", "err", "error", "acc", "accuracy", "criterion", "crit", "penalty"}
_SCALAR_WORDS |= {"kl", "kld", "nll", "mse", "bce", "elbo", "ppl", "objective", "correct"}
_ERRORS = ("invalid index of a 0-dim", "array is 0-dimensional", "object is not subscriptable")
_TAKE_NUMBERS = ("builtins.float", "builtins.int", "builtins.round")
_MESSAGE = "This is a 0-d tensor now, which cannot be indexed."


@rule(
    "torch/scalar-index",
    on=ast.Subscript,
    changed="0.4",
    errors=["IndexError: invalid index of a 0-dim tensor"],
    symptoms=[
        "IndexError: too many indices for array: array is 0-dimensional",
        "TypeError: 'float' object is not subscriptable",
    ],
    clue=r"\.data(\.cpu\(\))?\.numpy\(\)\[0\]",
)
def scalar_index(node: Subscript) -> Match | None:
    """Read a loss or another one-element result with `.item()`, not `[0]`.

    Such results had shape (1,) and are 0-d now. The rule follows them through accumulators, returns
    and NumPy conversions, and leaves `[0]` on anything that still has a dimension. If it cannot
    work out the shape, it judges by how the value is used and named, or reports the line. On a
    value that autograd tracks, a bare `[0]` is just dropped.

         loss = F.mse_loss(torch.ones(2, 2), torch.ones(2, 2))
        -print(loss.data[0])
        +print(loss.item())
    """
    if node.index.literal not in (0, -1) or isinstance(node.index.literal, bool):
        return None
    base = _behind_conversions(node.receiver)
    match = None if _has_further_items(base) else _judge_by_rank(node, base)
    if not (match and match.edits) and _has_failed_on_scalar(node, base):
        # The analysis has not seen whether a graph hangs on it, and a bare `[0]` kept that.
        edit = node.replace("{x}" if base == node.receiver else "{x}.item()", x=base)
        return fix(node, _MESSAGE, edit, safe=False)
    return match


def _has_further_items(base: Node) -> bool:
    """Its own statement also reads an item such as `[1]`."""
    others = (n for n in base.statement.walk() if isinstance(n, Subscript))
    return any(n.index.literal in (1, 2) and n.receiver.is_spelt_like(base) for n in others)


def _has_failed_on_scalar(node: Subscript, base: Node) -> bool:
    is_single = all(seen.is_a(TENSOR) and seen.shape in ((), (1,)) for seen in base.seen)
    was_scalar = is_single and any(seen.shape == () for seen in base.seen)
    is_read = isinstance(node.ast.ctx, ast.Load)
    return was_scalar and is_read and any(map(node.has_failed_with, _ERRORS))


def _judge_by_rank(node: Subscript, base: Node) -> Match | None:
    facts = [fact for fact in base.value if isinstance(fact, Tensor | Array)]
    is_scalar = any(fact.rank == 0 for fact in facts) and base.imports("torch")
    is_never_longer = all(
        fact.shape in ((), (1,), ANY_SHAPE) if isinstance(fact, Tensor) else fact.rank in (0, None)
        for fact in facts
    )
    is_alone = bool(tensor(base, or_number=True) or base.value.only(Array))
    if not isinstance(node.ast.ctx, ast.Load):
        advice = f"{_MESSAGE} Write to it with `fill_`."
        return report(node, advice, provenance(base)) if is_scalar and is_never_longer else None
    is_seen = base.value.is_certain or len(facts) == len(base.value.facts) > 0
    is_sure = is_seen and all(fact.rank is not None for fact in facts)
    # Since 1.0 this has raised on a 0-d tensor, so in such code only the old idiom is suspect.
    is_recent = not versions(node).starts_before("1.0")
    if is_recent and not is_sure and not _is_unwrapped(node.receiver, base):
        return None
    is_gathered = is_scalar and any(gathered_operands(base, set()))
    if is_gathered and is_recent:
        return None  # it has an entry for each device
    if is_scalar and is_never_longer and is_alone and (is_sure or not _is_used_as_row(node)):
        edit, evidence = _without_index(node, base), provenance(base)
        fits = is_sure and not is_gathered
        return fix(node, _MESSAGE, edit, safe=is_sure, evidence=evidence, fits_any_source=fits)
    is_total = bool(facts) and any(map(is_number, base.value))
    is_unranked = is_never_longer and (is_alone or not base.value.known)
    is_candidate = is_scalar or (is_unranked and (is_total or _is_unwrapped(node.receiver, base)))
    return _judge_by_use(node, base) if is_candidate and not _is_used_as_row(node) else None


def _without_index(node: Subscript, base: Node) -> Edit:
    """Indexing a Variable gave a Variable, whose graph `.item()` would cut."""
    if base != node.receiver or not tensor(base, or_number=True):
        return node.replace("{x}.item()", x=base)
    stays_tensor = tensor(base, or_number=True).grad >= Grad.LEAF or needs_of(node)[1]
    return node.replace("{x}" if stays_tensor else "{x}.item()", x=base)


def _judge_by_use(node: Subscript, base: Node) -> Match | None:
    item = _without_index(node, base)
    if backward := _backward_call(base):
        evidence = f"`{base.text}` has one element: it gets `backward()` at {backward.where}"
        return fix(node, _MESSAGE, item, safe=True, evidence=evidence)
    is_possible = is_opaque(base) and not is_of_another_class(base)
    if not (base.imports("torch") and base.value.of(Tensor)) and not is_possible:
        return None
    if doubtful := _reduction_in_doubt(base):
        advice = f"Whether this has one element depends on the `keepdim` of `{doubtful.text}`."
        return report(node, f"{advice} If it has, write `.item()`.", provenance(base))
    if (
        isinstance(base, Call)
        and base.method in REDUCTIONS
        and not base.args + base.children("keywords")
    ):
        return fix(node, _MESSAGE, item, safe=False, evidence=f"`{base.text}` is a full reduction")
    if tensor(base).shape == (1,):
        message = "This read a Python number, and gives a tensor now."
        return fix(node, message, item, safe=tensor(base).has_sure_rank, evidence=provenance(base))
    is_mixed = len(tensor(base).ranks) > 1
    if _is_named_like_a_scalar(base) and not is_mixed:
        evidence = f"the rank of `{base.text}` is unknown, but it is named like a scalar"
        return fix(node, _MESSAGE, item, safe=False, evidence=evidence)
    if not versions(node).starts_before("1.0"):
        return None
    if _is_picked_by_tensor(base):
        return None
    is_number_too = _is_used_as_number(node) or _decides_branch(node)
    if tensor(base) and (is_number_too or tensor(base).ranks == {0, 1}):
        first = node.replace("{x}.reshape(-1)[0].item()", x=base)
        evidence = f"the rank of `{base.text}` is not certain; this is right for 0-d and 1-D alike"
        message = "This may be a 0-d tensor now."
        fits = _is_unwrapped(node.receiver, base) and not any(gathered_operands(base, set()))
        return fix(node, message, first, safe=False, evidence=evidence, fits_any_source=fits)
    is_old_idiom = versions(node).starts_before("0.4") or _is_unwrapped(node.receiver, base)
    if not is_old_idiom or any(map(attribute_on, node.uses())) or _is_sliced(base):
        return cannot_tell(base)
    advice = f"If `{base.text}` is a loss or has one element, write `.item()`; a row needs nothing."
    return cannot_tell(base, meanwhile=report(node, advice, provenance(base)))


def _is_sliced(base: Node) -> bool:
    """Its function also takes a slice of it, which no loss would allow."""
    picks = (n for n in base.scope.walk() if isinstance(n, Subscript))
    sliced = (n.receiver for n in picks if isinstance(n.index.ast, ast.Slice))
    return any(_behind_conversions(whole).is_spelt_like(base) for whole in sliced)


def _is_picked_by_tensor(base: Node) -> bool:
    """An index such as `scores.max(1)[1]` has a dimension, and so has what it picks."""
    origins = base.index.origins() if isinstance(base, Subscript) else []
    return bool(origins) and all(map(_keeps_first_dimension, origins))


def _keeps_first_dimension(indices: Node) -> bool:
    made = indices.receiver if isinstance(indices, Subscript) else indices
    if isinstance(made.parent.ast, ast.Tuple) and isinstance(made.parent.parent.ast, ast.Assign):
        made = made.parent.parent.child("value")
    if not isinstance(made, Call) or name_of(made) not in ("max", "min", "argmax", "argmin"):
        return False
    is_of_torch = made.receiver or (made.qualname or "").startswith("torch.")
    dim = made.arg(int(made.receiver is None), "dim")
    return bool(is_of_torch and dim and dim.literal in (1, 2, 3))


def _decides_branch(node: Node) -> bool:
    """Only a comparison of one element has a truth value."""
    tests = (use.parent for use in node.uses() if use.scope == node.scope)
    return any(
        isinstance(test, Operation)
        and test.operator in ("<", "<=", ">", ">=")
        and isinstance(test.parent.ast, ast.If | ast.While)
        for test in tests
    )


def _reduction_in_doubt(base: Node) -> Call | None:
    """A reduction along a dimension that it may come from, which torch 0.1 would have kept."""
    if not may_predate(base, "0.2") or tensor(base).has_sure_rank:
        return None
    for origin in base.origins():
        if isinstance(origin, Call) and (position := REDUCTIONS.get(name_of(origin))) is not None:
            position += int(origin.receiver is None)
            if origin.arg(position, "dim") and not origin.arg(position + 1, "keepdim"):
                return origin
    return None


def _behind_conversions(node: Node) -> Node:
    while True:
        if isinstance(node, Attribute) and node.name == "data":
            if node.receiver.value.known and not node.receiver.value.of(Tensor):
                return node
            node = node.receiver
        elif isinstance(node, Call) and node.receiver and node.method in _PASS_THROUGH:
            node = node.receiver
        else:
            return node


def _is_unwrapped(chain: Node, base: Node) -> bool:
    links = {*chain.walk()} - {*base.walk()} | {base}
    return chain != base and any(attribute_on(link) == "data" for link in links)


def _backward_call(base: Node) -> Call | None:
    calls = (method_called_on(use) for use in base.uses() if use.scope == base.scope)
    return next(
        (c for c in calls if c and c.method == "backward" and not c.arg(0, "gradient")), None
    )


def _is_named_like_a_scalar(base: Node) -> bool:
    node = base.function if isinstance(base, Call) else base
    name = node.name if isinstance(node, Attribute) else node.text
    words = re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower())
    return any(word in _SCALAR_WORDS or word.endswith("loss") for word in words)


def _is_used_as_row(node: Node) -> bool:
    """A number had no attributes and no items, and neither had a total of numbers."""
    return any(
        attribute_on(use) or (isinstance(use.parent, Subscript) and use.parent.receiver == use)
        for use in (*node.uses(), *_uses_of_total(node))
        if use.scope == node.scope
    )


def _uses_of_total(term: Node) -> list[Node]:
    """Return where the variable is read to which this term, and no other, is added."""
    match term.parent.ast:
        case ast.AugAssign(ast.Name(total), ast.Add()):
            names = [n for n in term.scope.walk() if isinstance(n, Name) and n.name == total]
            sums = [name.parent for name in names if _is_added_to(name)]
            stores = (name.parent for name in names if isinstance(name.parent.ast, ast.Assign))
            is_plain = all(store.child("value").literal == 0 for store in stores)
            return [*names] if is_plain and sums == [term.parent] else []
    return []


def _is_added_to(name: Node) -> bool:
    return (
        isinstance(name.parent, Operation) and name.parent.in_place and name.parent.operator == "+"
    )


def _is_used_as_number(node: Node) -> bool:
    parent = node.parent.parent if isinstance(node.parent.ast, ast.Tuple) else node.parent
    if isinstance(parent, Call):
        name = parent.qualname or ""
        is_formatted = parent.method == "format" and "f}" in str(
            parent.function.child("value").literal
        )
        return is_formatted or name.startswith("math.") or name in _TAKE_NUMBERS
    if isinstance(parent, Operation) and parent.operator == "%":
        return bool(re.search(r"%[\d.]*[fdeg]", str(parent.left.literal)))
    return False
