from mlmigrate.api import Call, Match, Primitive, fix, report, rule
from mlmigrate_codemods.torch.common.construction import option_defaults
from mlmigrate_codemods.torch.common.evidence import versions

_INTERPOLATE = "torch.nn.functional.interpolate"
_POSITIONS = {_INTERPOLATE: 2, "torch.nn.functional.upsample": 2, "torch.nn.Upsample": 1}
_MESSAGE = "The scale was derived from the rounded output size, and is used as given now."


@rule("torch/scale-factor", on=[f"{name}()" for name in _POSITIONS], changed="1.6", silent=True)
def scale_factor(call: Call) -> Match | None:
    """Pass `recompute_scale_factor=True` where a `scale_factor` may be fractional.

    Without it, the samples shift whenever size times factor is not whole, as for 0.5 on an odd
    size.

        -half = F.interpolate(torch.ones(1, 1, 5), scale_factor=0.5)
        +half = F.interpolate(torch.ones(1, 1, 5), scale_factor=0.5, recompute_scale_factor=True)
    """
    position = _POSITIONS[call.qualname or ""]
    factor, size = call.arg(position, "scale_factor"), call.arg(position - 1, "size")
    if factor is None or call.passes(position + 3, "recompute_scale_factor"):
        return None
    values = (factor.value, factor.items(), *(node.value for node in option_defaults(factor)))
    floats = [fact.value for value in values for fact in value.of(Primitive) if fact.type is float]
    if all(isinstance(number, float) and number.is_integer() for number in floats):
        return None
    is_too_old = call.qualname == "torch.nn.Upsample" and not versions(call).reaches("1.11")
    if is_too_old or (size and size.literal is not None):
        return report(call, f"{_MESSAGE} Use `F.interpolate` with `recompute_scale_factor=True`.")
    edits = [call.add_argument("recompute_scale_factor", "True")]
    if call.qualname == "torch.nn.functional.upsample":  # which does not take it
        edits.append(call.function.rename(_INTERPOLATE))
    return fix(call, _MESSAGE, *edits, safe=True)
