from mlmigrate.api import Call, Match, fix, rule
from mlmigrate_codemods.torch.common.evidence import name_of, operands, tensor


@rule(
    "torch/squeeze-nonzero",
    on=".squeeze()",
    changed="0.4",
    silent=True,
    symptoms=["IndexError: invalid index of a 0-dim tensor"],
)
def squeeze_nonzero(call: Call) -> Match | None:
    """Keep `nonzero().squeeze()` a vector when there is exactly one hit.

    `squeeze` used to leave the last dimension of a single element. Now it gives a 0-d tensor, and
    loops such as non-maximum suppression fail on their last box.

        -hits = (torch.ones(3) > 0).nonzero().squeeze()
        +hits = (torch.ones(3) > 0).nonzero().squeeze(1)
    """
    found = call.receiver.definition if call.receiver else None
    if call.args or call.keywords or not isinstance(found, Call) or name_of(found) != "nonzero":
        return None
    searched = tensor(operands(found)[0])
    if searched.ranks - {1} or not (searched or tensor(found)):
        return None
    message = "With a single hit this is a 0-d tensor now."
    return fix(call, message, call.add_argument(0, "1"), safe=searched.has_sure_rank)
