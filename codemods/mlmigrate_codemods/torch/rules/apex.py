import ast

from mlmigrate.api import Match, Node, report, rule

_SUCCESSORS = {
    "apex.amp": "`torch.amp.autocast` with a `GradScaler`; O2 has no equal",
    "apex.fp16_utils": "`torch.amp.autocast` with a `GradScaler`",
    "apex.parallel": "torch's `DistributedDataParallel` and `SyncBatchNorm`",
}


@rule(
    "torch/apex",
    on=[ast.alias, "apex.amp.initialize"],
    changed="1.6",
    errors=["ModuleNotFoundError: No module named 'apex'"],
)
def apex(node: Node) -> Match | None:
    """Report `apex.amp` and `apex.parallel`, which torch has taken over.

    The forward pass, backward, clipping, the step and checkpoints all change with them.
    """
    path = f"{node.import_path}."
    old = next((name for name in _SUCCESSORS if path.startswith(f"{name}.")), None)
    return report(node, f"Replace `{old}` with {_SUCCESSORS[old]}.") if old else None
