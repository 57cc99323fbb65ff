import ast
from collections.abc import Iterator

from mlmigrate.api import Attribute, Call, Match, Node, Primitive, fix, report, rule
from mlmigrate_codemods.torch.common.construction import construction
from mlmigrate_codemods.torch.common.evidence import versions
from mlmigrate_codemods.torch.common.training import PLATEAU, SCHEDULERS, is_scheduler

_POSITIONS = {
    **dict.fromkeys(["_LRScheduler", "LRScheduler"], 2),
    **dict.fromkeys(["LambdaLR", "MultiplicativeLR", "ExponentialLR"], 3),
    **dict.fromkeys(["StepLR", "MultiStepLR", "ConstantLR", "PolynomialLR"], 4),
    **dict.fromkeys(["CosineAnnealingLR", "SequentialLR"], 4),
    **dict.fromkeys(["LinearLR", "CosineAnnealingWarmRestarts"], 5),
    "ReduceLROnPlateau": 9,
    "CyclicLR": 13,
    "OneCycleLR": 14,
}
_AFTER_OLD_VERBOSE = ("threshold", "threshold_mode", "cooldown", "min_lr", "eps")
_MESSAGE = "Schedulers have lost `verbose`, and print nothing."


def _calls_with_room_for_it(module: Node) -> Iterator[Node]:
    for call in module.all_in_file(ast.Call):
        words = [keyword.arg for keyword in call.ast.keywords]
        if len(call.ast.args) > 2 or "verbose" in words or None in words:
            yield call


@rule(
    "torch/scheduler-verbose",
    on=[ast.Call, ".verbose", ".print_lr", ".is_better"],
    only_at=_calls_with_room_for_it,
    changed="1.7",
    gone="2.7",
    errors=["TypeError: ReduceLROnPlateau.__init__() got an unexpected keyword argument 'verbose'"],
    symptoms=["TypeError: __init__() takes from 2 to 3 positional arguments but 4 were given"],
)
def scheduler_verbose(node: Call | Attribute) -> Match | None:
    """Drop a scheduler's `verbose`, which is gone since 2.7.

    Up to 1.6 it was the fifth argument of `ReduceLROnPlateau`, where it would silently become
    `threshold`. Reads of `verbose`, `print_lr` and `is_better` are reported.

         from torch.optim.lr_scheduler import ReduceLROnPlateau
         def schedule(optimizer):
        -    return ReduceLROnPlateau(optimizer, 'min', 0.5, 2, True, 0.01)
        +    return ReduceLROnPlateau(optimizer, 'min', 0.5, 2, threshold=0.01)
    """
    if isinstance(node, Attribute):
        return _read(node)
    made = construction(node) if len(node.ast.args) > 2 or node.ast.keywords else None
    package, _, name = made.cls.rpartition(".") if made else ("", "", "")
    if made is None or package != SCHEDULERS or name not in _POSITIONS:
        return None
    args = node.args[made.skipped :]
    is_shifted = made.cls == PLATEAU and len(args) > 4 and _is_old_verbose(args[4])
    flag = args[4] if is_shifted else node.arg(_POSITIONS[name] + made.skipped, "verbose")
    if not (is_shifted or versions(node).reaches("2.2")) or not (
        flag or node.passes(None, "verbose")
    ):
        return None
    if flag is None or not flag.is_pure:
        return report(node, f"{_MESSAGE} Take it out of the arguments.")
    later = zip(args[5:], _AFTER_OLD_VERBOSE, strict=False) if is_shifted else ()
    edits = [node.set_keyword(value, keyword) for value, keyword in later]
    return fix(node, _MESSAGE, flag.delete(), *edits, safe=True)


def _is_old_verbose(fifth: Node) -> bool:
    kinds = {fact.type for fact in fifth.value.of(Primitive)}
    return bool in kinds or (float not in kinds and versions(fifth).starts_before("1.7"))


def _read(node: Attribute) -> Match | None:
    owner = node.receiver
    is_lost = is_scheduler(owner) and not owner.members(node.name) and versions(node).reaches("2.7")
    if not is_lost or not isinstance(node.ast.ctx, ast.Load):
        return None
    return report(node, f"Schedulers have lost `{node.name}`. Define it in your own class.")
