from mlmigrate.api import Call, Match, fix, provenance, rule
from mlmigrate_codemods.torch.common.evidence import tensor


@rule(
    "torch/scalar-shape",
    on=["builtins.len()", ".size()", ".unsqueeze()"],
    changed="0.4",
    symptoms=[
        "TypeError: len() of a 0-d tensor",
        "IndexError: Dimension specified as 0 but tensor has no dimensions",
        "IndexError: dimension specified as 0 but tensor has no dimensions",
    ],
)
def scalar_shape(call: Call) -> Match | None:
    """Keep `len`, `size(0)` and `unsqueeze(1)` working on what had shape (1,) and is 0-d now.

     loss = F.mse_loss(torch.ones(2), torch.ones(2))
    -count = len(loss)
    +count = loss.numel()
    """
    adds_dimension = call.method == "unsqueeze"
    if len(call.args) != 1 or (call.receiver and call.args[0].literal != int(adds_dimension)):
        return None
    x = call.receiver or call.args[0]
    if tensor(x).rank != 0 or not tensor(x).has_sure_rank:
        return None
    edit = call.replace("{x}.reshape(-1, 1)" if adds_dimension else "{x}.numel()", x=x)
    return fix(
        call,
        "This is a 0-d tensor now, with no first dimension.",
        edit,
        safe=True,
        evidence=provenance(x),
    )
