from mlmigrate.api import Call, Match, Primitive, fix, report, rule
from mlmigrate_codemods.torch.common.construction import option_defaults
from mlmigrate_codemods.torch.common.evidence import versions

_INTERPOLATE = "torch.nn.functional.interpolate"
_UPSAMPLE = "torch.nn.Upsample"
# The deprecated spellings do not take the keyword.
_SUCCESSORS = {
    **dict.fromkeys([_INTERPOLATE, "torch.nn.functional.upsample"], _INTERPOLATE),
    "torch.nn.functional.upsample_nearest": _INTERPOLATE,
    **dict.fromkeys([_UPSAMPLE, "torch.nn.UpsamplingNearest2d"], _UPSAMPLE),
}
_MESSAGE = "The scale was derived from the rounded output size, and is used as given now."


@rule(
    "torch/scale-factor",
    on=[f"{name}()" for name in _SUCCESSORS],
    changed="1.6",
    silent=True,
    errors=["UserWarning: The default behavior for interpolate/upsample with float scale_factor"],
)
def scale_factor(call: Call) -> Match | None:
    """Pass `recompute_scale_factor=True` where a `scale_factor` may be fractional.

    Without it, the samples shift whenever size times factor is not whole, as for 0.5 on an odd
    size.

        -half = F.interpolate(torch.ones(1, 1, 5), scale_factor=0.5)
        +half = F.interpolate(torch.ones(1, 1, 5), scale_factor=0.5, recompute_scale_factor=True)
    """
    new = _SUCCESSORS[call.qualname or ""]
    position = 1 if new == _UPSAMPLE else 2
    corners = call.arg(position + 2, "align_corners")
    if corners and corners.literal is True:  # which goes by the sizes alone
        return None
    factor, size = call.arg(position, "scale_factor"), call.arg(position - 1, "size")
    if factor is None or call.passes(position + 3, "recompute_scale_factor"):
        return None
    values = (factor.value, factor.items(), *(node.value for node in option_defaults(factor)))
    floats = [fact.value for value in values for fact in value.of(Primitive) if fact.type is float]
    if all(isinstance(number, float) and number.is_integer() for number in floats):
        return None
    is_too_old = new == _UPSAMPLE and not versions(call).reaches("1.11")
    if is_too_old or (size and size.literal is not None):
        return report(call, f"{_MESSAGE} Use `F.interpolate` with `recompute_scale_factor=True`.")
    edits = [call.add_argument("recompute_scale_factor", "True")]
    if call.qualname != new:
        edits.append(call.function.rename(new))
    return fix(call, _MESSAGE, *edits, safe=True)
