import ast

from mlmigrate.api import Call, Match, fix, has_crashed, rule
from mlmigrate_codemods.torch.common.evidence import is_library_object

_ERROR = "all elements of target should be between 0 and 1"
_MODULE = "torch.nn.BCELoss"
_HELPER = '''\
def {name}(input, target, weight=None, reduction='mean'):
    """Binary cross entropy that also takes targets outside [0, 1]. It is linear in them."""
    ones = torch.ones_like(input)
    if_one = torch.nn.functional.binary_cross_entropy(input, ones, weight, reduction='none')
    if_zero = torch.nn.functional.binary_cross_entropy(input, 1 - ones, weight, reduction='none')
    loss = target * if_one + (1 - target) * if_zero
    return loss if reduction == 'none' else loss.sum() if reduction == 'sum' else loss.mean()'''


@rule(
    "torch/bce-range",
    on=ast.Call,
    changed="2.1",
    silent=True,
    impact="crash",
    only_if=has_crashed,
    symptoms=[f"RuntimeError: {_ERROR}"],
)
def bce_range(call: Call) -> Match | None:
    """Keep the binary cross entropy of targets outside [0, 1], where `migrate run` has seen some.

    Noisy labels up to 1.2 and normalized pixels were accepted. A helper computes the same loss.
    """
    is_function = call.qualname == "torch.nn.functional.binary_cross_entropy"
    loss = call.function
    is_module = is_library_object(loss, _MODULE) or any(seen.is_a(_MODULE) for seen in loss.seen)
    if not (call.has_failed_with(_ERROR) and (is_function or (is_module and loss.is_pure))):
        return None
    helper = call.helper("unchecked_bce", _HELPER)
    if is_function:
        edit = loss.replace("{f}", f=helper)
    elif len(call.args) == 2:
        template = "{f}({x}, {y}, {loss}.weight, {loss}.reduction)"
        edit = call.replace(template, f=helper, x=call.args[0], y=call.args[1], loss=loss)
    else:
        return None
    return fix(call, "The targets have to lie between 0 and 1 now.", edit, safe=False)
