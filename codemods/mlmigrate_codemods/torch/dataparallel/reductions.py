"""How the values of several devices combine into the one that a single device computes."""

import ast
import re
from typing import Literal

from mlmigrate.api import Attribute, Call, Container, Name, Node, Operation, Primitive, Subscript
from mlmigrate_codemods.torch.common.evidence import is_opaque, name_of, operands, tensor
from mlmigrate_codemods.torch.dataparallel.gathered import KEEPS_SHAPE, Gathered
from mlmigrate_codemods.torch.dataparallel.replicas import replica_wrap
from mlmigrate_codemods.torch.dataparallel.wrapping import inner, scattering_wrap
from mlmigrate_codemods.torch.model.facts import Grad
from mlmigrate_codemods.torch.model.losses import LOSSES
from mlmigrate_codemods.torch.model.operations import REDUCTIONS

Kind = Literal["mean", "sum", "other", "rows", "constant", "unknown"]
"""`rows` has a batch dimension. `constant` is the same on every device."""

_COUNT_NAME = re.compile(r"correct|count|hits|tokens|words|size|sum|^n(um)?_", re.I)


def reduction_for(gathered: Gathered) -> tuple[Kind, str]:
    """The result includes the evidence."""
    origins = [o for o in gathered.node.origins() if o.value.known or o not in gathered.route]
    kinds = {origin: _kind(origin, {}) for origin in origins}
    known = {origin: kind for origin, kind in kinds.items() if kind not in ("constant", "unknown")}
    if known:
        origin = next(iter(known))
        return _agreed(list(known.values())), f"it is computed by `{origin.text}` at {origin.where}"
    names = [_word(node) for node in gathered.route]
    if any(map(_COUNT_NAME.search, names)) and not any("loss" in n.lower() for n in names):
        return "sum", "how it is computed cannot be seen, but it is named like a count"
    return "mean", "how it is computed cannot be seen, so it is taken to be a mean"


def _word(node: Node) -> str:
    if isinstance(node, Subscript):
        return str(node.index.literal)
    return node.name if isinstance(node, Name | Attribute) else ""


def _kind(node: Node, seen: dict[Node, Kind]) -> Kind:
    """Each node is worked out once, as the paths through a sum of many losses are countless."""
    if node not in seen:
        seen[node] = "constant"  # an accumulator adds nothing new the second time round
        seen[node] = _kind_by_parts(node, seen)
    return seen[node]


def _kind_by_parts(node: Node, seen: dict[Node, Kind]) -> Kind:
    belief = tensor(node, or_number=True)
    if belief.ranks and 0 not in belief.ranks:
        return "rows"
    if _is_row_count(node):  # the caller counts the whole batch, and each replica gets that
        return "sum" if replica_wrap(node) else "constant"
    if isinstance(node, Operation):
        return _combined(node.operator, _kind(node.left, seen), _kind(node.right, seen))
    if isinstance(node.ast, ast.UnaryOp):
        return _kind(node.child("operand"), seen)
    if isinstance(node, Call) and (kind := _of_call(node, seen)):
        return kind
    if (origins := node.origins()) != [node] and origins:
        return _agreed([_kind(origin, seen) for origin in origins])
    if belief:
        return "constant" if belief.grad is Grad.LEAF else "unknown" if belief.ranks else "rows"
    return "unknown" if is_opaque(node) and isinstance(node, Call) else "constant"


def _is_row_count(node: Node) -> bool:
    if isinstance(node, Subscript):
        sizes = node.receiver.function if isinstance(node.receiver, Call) else node.receiver
        return node.index.literal == 0 and _word(sizes) in ("shape", "size")
    if not isinstance(node, Call):
        return False
    if node.qualname == "builtins.len":
        return not node.args[0].value.only(Container)
    is_first_size = node.method == "size" and [arg.literal for arg in node.args] == [0]
    return is_first_size or node.method in ("numel", "nelement")


def _of_call(call: Call, seen: dict[Node, Kind]) -> Kind | None:
    if losses := _loss_settings(call):
        return _agreed(list(map(_of_loss, losses)))
    name, (first, rest) = name_of(call), operands(call)
    if call.callees or first is None:
        return None
    if call.qualname == "builtins.sum":
        return _agreed([_kind(item, seen) for item in first.item_sources()])
    if name in KEEPS_SHAPE | {"neg", "item"} and name != "squeeze":
        return _kind(first, seen)
    if name in ("mul", "div", "add", "sub") and len(rest) == 1:
        operator = {"mul": "*", "div": "/"}.get(name, "+")
        return _combined(operator, _kind(first, seen), _kind(rest[0], seen))
    if name in REDUCTIONS and tensor(call).rank in (0, None) and not (rest or call.keywords):
        if not _depends_on_input(first):  # a penalty on the weights is the same on every device
            return "mean"
        return "mean" if name == "mean" else "sum" if name == "sum" else "other"
    return "other" if tensor(call).rank == 0 else None


def _depends_on_input(node: Node) -> bool:
    """False only for what is plainly computed from parameters and constants."""
    if node.qualname and not isinstance(node, Call):
        return False
    if isinstance(node, Name | Attribute) and tensor(node):
        return any(fact.grad is not Grad.LEAF for fact in tensor(node).facts)
    if isinstance(node, Name):
        return not node.value.only(Primitive)
    return any(map(_depends_on_input, node.children()))


def _loss_settings(call: Call) -> list[Call]:
    """Return the calls that were given a loss's options."""
    if call.qualname in LOSSES:
        return [call]
    wrap = scattering_wrap(call)
    makers = (inner(wrap) if wrap else call.function).origins()
    for maker in makers:  # through `.cuda()`
        if isinstance(maker, Call) and maker.receiver and maker.method in KEEPS_SHAPE:
            makers += [origin for origin in maker.receiver.origins() if origin not in makers]
    return [maker for maker in makers if isinstance(maker, Call) and maker.qualname in LOSSES]


def _of_loss(options: Call) -> Kind:
    average = options.arg(LOSSES[options.qualname or ""].index("size_average"), "size_average")
    setting = options.arg(None, "reduction") or average
    value = setting.value.constant if setting else "mean"
    return "sum" if value in ("sum", False) else "other" if value is ... else "mean"


def _agreed(kinds: list[Kind]) -> Kind:
    varying = [kind for kind in kinds if kind not in ("constant", "unknown")]
    if not varying:
        return "unknown" if "unknown" in kinds else "constant"
    return "rows" if "rows" in varying else varying[0] if len(set(varying)) == 1 else "other"


def _combined(operator: str, left: Kind, right: Kind) -> Kind:
    pair = {left, right}
    if operator in "+-" or "rows" in pair or pair <= {"constant", "unknown"}:
        return _agreed([left, right])
    if operator == "*" and "constant" in pair:
        return _agreed([left, right])
    if operator == "*" and pair == {"mean", "sum"}:
        return "sum"
    if operator == "/" and right == "constant":
        return left
    return "mean" if operator == "/" and right == "sum" and left in ("sum", "unknown") else "other"
