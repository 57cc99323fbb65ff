import ast
import re

from mlmigrate.api import Attribute, Call, Function, Match, Node, attribute_on, report, rule
from mlmigrate_codemods.torch.common.evidence import tensor
from mlmigrate_codemods.torch.dataparallel.replicas import replica_wrap
from mlmigrate_codemods.torch.dataparallel.wrapping import evidence, scatters

_MOVES = ("to", "cuda", "type_as")
_HARMLESS = (*_MOVES, "size", "shape", "dim", "dtype", "item", "tolist")


@rule(
    "dataparallel/device",
    on=[ast.Call, ast.Attribute],
    only_if=scatters,
    symptoms=["RuntimeError: Expected all tensors to be on the same device"],
    clue=r"in replica",
)
def device(node: Node) -> Match | None:
    """Report a fixed GPU, or a tensor that stays on one, in code that a replica runs.

    Only parameters, buffers and inputs go to each device. A plain tensor attribute stays where
    `__init__` put it, and `cuda:0` is the wrong device for all replicas but the first.
    """
    if isinstance(node, Attribute):
        if not (tensor(node) and isinstance(node.ast.ctx, ast.Load) and _stays_behind(node)):
            return None
        advice = f"`{node.text}` is not copied to the other devices. Register it as a buffer."
    elif isinstance(node, Call) and _names_one_gpu(node):
        advice = "This names one GPU, but runs on each. Use an input's `.device`."
    else:
        return None
    wrap = replica_wrap(node)
    return report(node, advice, evidence(wrap)) if wrap else None


def _stays_behind(field: Attribute) -> bool:
    if attribute_on(field) in _HARMLESS or tensor(field).rank == 0 or not replica_wrap(field):
        return False
    stored = field.receiver.members(field.name)
    return bool(stored) and all(
        isinstance(value.scope, Function)
        and value.scope.name == "__init__"
        and not _is_made_in_replicas(value.scope)
        and isinstance(value.parent.ast, ast.Assign)
        and isinstance(value, Call)
        and (value.method in _MOVES or "device" in value.keywords)
        for value in stored
    )


def _is_made_in_replicas(initialiser: Function) -> bool:
    callers = list(initialiser.callers)
    return bool(callers) and all(map(replica_wrap, callers))


def _names_one_gpu(call: Call) -> bool:
    if call.method == "cuda":
        return any(isinstance(index.value.constant, int) for index in call.args[:1])
    target = call.arg(0 if call.method == "to" else None, "device")
    if target is None or call.callees:
        return False
    makers = [origin for origin in target.origins() if origin.qualname == "torch.device"]
    texts = [target, *(part for maker in makers for part in maker.walk())]
    return any(re.fullmatch(r"cuda:\d+", str(text.value.constant)) for text in texts)
