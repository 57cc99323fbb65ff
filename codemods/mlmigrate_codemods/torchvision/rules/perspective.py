from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.torchvision.model import TRANSFORMS

_POSITIONS = {f"{TRANSFORMS}.RandomPerspective": 2, f"{TRANSFORMS}.functional.perspective": 3}
_MESSAGE = "Perspective transforms used to be bicubic, and are bilinear by default now."


@rule(
    "torchvision/perspective",
    on=[f"{name}()" for name in _POSITIONS],
    changed="0.8",
    silent=True,
    needs="0.9",
)
def perspective(call: Call) -> Match | None:
    """Write out the bicubic interpolation that perspective transforms had before 0.8.

    They took only PIL images then. Tensors do not support that mode.

     from torchvision import transforms as T
    -tilt = T.RandomPerspective()
    +tilt = T.RandomPerspective(interpolation=T.InterpolationMode.BICUBIC)
    """
    if call.passes(_POSITIONS[call.qualname or ""], "interpolation"):
        return None
    if call.unpacks:
        return report(call, f"{_MESSAGE} Pass `interpolation`.")
    edit = call.add_argument("interpolation", f"{TRANSFORMS}.InterpolationMode.BICUBIC")
    return fix(call, _MESSAGE, edit, safe=False, evidence="tensors, unlike PIL images, refuse it")
