from mlmigrate.api import Call, Match, report, rule
from mlmigrate_codemods.torch.common.evidence import is_first_in_file

_NAME = "torch.nn.utils.weight_norm"


@rule(
    "torch/weight-norm",
    on=f"{_NAME}()",
    changed="2.1",
    impact="warning",
    errors=["FutureWarning: `torch.nn.utils.weight_norm` is deprecated"],
)
def weight_norm(call: Call) -> Match | None:
    """Report `weight_norm`, once in a file. It is deprecated, but works.

    Its successor saves other keys, has no `weight_g` or `remove_weight_norm`, and cannot be
    pickled whole, so an edit would break what reads the model elsewhere.
    """
    message = (
        "`weight_norm` is deprecated. Take it from `torch.nn.utils.parametrizations`, which loads "
        "old checkpoints. Then read `weight_g` as `parametrizations.weight.original0`, and replace "
        "`remove_weight_norm(m)` with `parametrize.remove_parametrizations(m, 'weight')`."
    )
    return report(call, message) if is_first_in_file(call.function, [_NAME]) else None
