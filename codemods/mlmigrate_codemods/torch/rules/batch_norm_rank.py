from mlmigrate.api import Call, Match, fix, rule
from mlmigrate_codemods.torch.common.evidence import calls_of_module, tensor

_LAYER_FOR_RANK = {2: "BatchNorm1d", 3: "BatchNorm1d", 4: "BatchNorm2d", 5: "BatchNorm3d"}


@rule(
    "torch/batch-norm-rank",
    on=[f"torch.nn.BatchNorm{n}d()" for n in (1, 2, 3)],
    changed="0.4",
    symptoms=[
        "ValueError: expected 4D input (got 2D input)",
        "ValueError: expected 2D or 3D input (got 4D input)",
    ],
)
def batch_norm_rank(call: Call) -> Match | None:
    """Use the BatchNorm class that fits the input, which 0.2 and 0.3 did not check.

    The classes compute the same and have the same checkpoint keys.

        -norm = nn.BatchNorm2d(3)
        +norm = nn.BatchNorm1d(3)
         y = norm(torch.ones(4, 3))
    """
    inputs = [tensor(site.arg(0, "input")) for site in calls_of_module(call)]
    fitting = {_LAYER_FOR_RANK.get(rank) for belief in inputs for rank in belief.ranks}
    if len(fitting) != 1 or not all(belief.has_sure_rank for belief in inputs):
        return None
    layer = fitting.pop()
    if layer is None or call.qualname == f"torch.nn.{layer}":
        return None
    evidence = f"its input has {min(inputs[0].ranks)} dimensions"
    edit = call.function.rename(f"torch.nn.{layer}")
    return fix(
        call, "BatchNorm checks the rank of its input now.", edit, safe=False, evidence=evidence
    )
