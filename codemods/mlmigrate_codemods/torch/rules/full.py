from packaging.version import Version

from mlmigrate.api import Call, Match, Primitive, attribute_on, cannot_tell, fix, rule
from mlmigrate_codemods.torch.common.evidence import default_float
from mlmigrate_codemods.torch.model.operations import CASTS


@rule(
    "torch/full",
    on="torch.full()",
    changed="1.6",
    silent=True,
    symptoms=["RuntimeError: Found dtype Long but expected Float"],
)
def full(call: Call) -> Match | None:
    """Keep `torch.full` a float tensor when it is filled with an integer or a bool.

    -labels = torch.full((4,), 1)
    +labels = torch.full((4,), 1.0)
    """
    fill = call.arg(1, "fill_value")
    if fill is None or call.passes(None, "dtype", "out") or call.unpacks:
        return None
    is_float = fill.value.is_certain and {getattr(f, "type", None) for f in fill.value} == {float}
    if is_float or attribute_on(call) in (*CASTS, "type", "type_as"):
        return None
    if isinstance(fill.literal, int):
        edit = fill.replace(repr(float(fill.literal)))
    else:
        edit = call.add_argument("dtype", default_float(call))
    is_whole = any(fact.type in (int, bool) for fact in fill.value.of(Primitive))
    if not is_whole and call.project.ranges["torch"].latest >= Version("1.6"):
        return cannot_tell(fill)  # neither its type nor the version is known
    evidence = "" if is_whole else f"`{fill.text}` may be an integer"
    message = "`torch.full` made floats from any value, and takes the value's type now."
    return fix(call, message, edit, safe=True, evidence=evidence)
