from mlmigrate.api import Call, Edit, Match, Node, Primitive, fix, report, rule
from mlmigrate_codemods.torchvision.releases import versions

_GRID = {"range": "value_range"}
_WARP = {"resample": "interpolation", "fillcolor": "fill"}
_BOX = {"i": "top", "j": "left", "h": "height", "w": "width"}
_KEYWORDS = {
    "torchvision.utils.make_grid": _GRID,
    "torchvision.utils.save_image": {**_GRID, "filename": "fp"},
    "torchvision.transforms.RandomRotation": _WARP,
    "torchvision.transforms.RandomAffine": _WARP,
    "torchvision.transforms.functional.rotate": _WARP,
    "torchvision.transforms.functional.affine": _WARP,
    "torchvision.transforms.functional.crop": _BOX,
    "torchvision.transforms.functional.resized_crop": _BOX,
}
_SINCE_0_9 = {*_GRID, *_WARP}


@rule(
    "torchvision/renamed-keyword",
    on=[f"{name}()" for name in _KEYWORDS],
    changed="0.5",
    errors=[
        "TypeError: make_grid() got an unexpected keyword argument 'range'",
        "TypeError: RandomRotation.__init__() got an unexpected keyword argument 'resample'",
        "TypeError: save_image() missing 1 required positional argument: 'fp'",
    ],
)
def renamed_keyword(call: Call) -> Match | None:
    """Use the new name of a keyword argument.

    `range` is `value_range`, `filename` is `fp`, `resample` is `interpolation`, `fillcolor` is
    `fill`, and the `i`, `j`, `h` and `w` of a crop are spelt out.

         from torchvision.utils import save_image
        -save_image(torch.ones(3, 2, 2), filename='a.png', range=(-1, 1))
        +save_image(torch.ones(3, 2, 2), fp='a.png', value_range=(-1, 1))
    """
    renames = {
        old: new
        for old, new in _KEYWORDS[call.qualname or ""].items()
        if (old in call.keywords or (call.passes(None, old) and not call.passes(None, new)))
        and (old not in _SINCE_0_9 or versions(call).reaches("0.9"))
    }
    if not renames:
        return None
    message = ", ".join(f"`{old}` is now `{new}`" for old, new in renames.items()) + "."
    if any(old not in call.keywords for old in renames):
        return report(call, f"{message} Rename it in the dict that is unpacked here.")
    if any(new in call.keywords for new in renames.values()):
        return report(call, f"{message} Both are passed here; keep the old one's value.")
    edits = [edit for old, new in renames.items() for edit in _rename(call, old, new)]
    if versions(call).starts_before("0.8") and _is_grey(call.keywords.get("fillcolor")):
        doubt = "on an RGB image one number used to fill the red channel alone"
        return fix(call, message, *edits, safe=False, evidence=doubt)
    return fix(call, message, *edits, safe=True)


def _rename(call: Call, old: str, new: str) -> list[Edit]:
    argument = call.keywords[old]
    if old == "resample" and (argument.literal is False or argument.literal is None):
        return [argument.delete()]  # nearest, which is still the default
    return [call.set_keyword(argument, new)]


def _is_grey(colour: Node | None) -> bool:
    return bool(colour and any(f.type is int and f.value for f in colour.value.of(Primitive)))
