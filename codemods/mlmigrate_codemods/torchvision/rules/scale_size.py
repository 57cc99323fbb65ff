import ast

from mlmigrate.api import Call, Container, Match, Moves, fix, report, rule

_SCALE = "torchvision.transforms.Scale"
SCALE = Moves("torchvision", {"0.2": {_SCALE: "torchvision.transforms.Resize"}})
_MESSAGE = "`Scale` took (width, height) in 0.1, and `Resize` takes (height, width)."


@rule(
    "torchvision/scale-size",
    on=[f"{_SCALE}()", "torchvision.transforms.Resize()"],
    changed="0.2",
    silent=True,
)
def scale_size(call: Call) -> Match | None:
    """Swap the two sizes of a `Scale` from 0.1, which took the width first.

    The call is renamed in the same change. A single size, for the shorter side, needs no swap.

     from torchvision import transforms
    -shrink = transforms.Scale((100, 32))
    +shrink = transforms.Resize((32, 100))
    """
    is_renamed = call.qualname != _SCALE
    if is_renamed and not call.project.ranges["torchvision"].is_recorded:
        return None  # unless an earlier stage has made only the renaming
    size = call.arg(0, "size")
    if size is None or not size.value.of(Container):
        return None
    sides = size.definition.children("elts")
    if len(sides) == 2 and sides[0].is_spelt_like(sides[1]):
        return None
    # The old name is the only sign of the old order, so both go together.
    renaming = SCALE.match(call.function)
    if not (renaming or is_renamed) or not size.value.only(Container):
        return report(call, f"{_MESSAGE} Swap the two.")
    if isinstance(size.ast, ast.Tuple | ast.List) and len(sides) == 2 and size.is_pure:
        swap = size.replace("({height}, {width})", width=sides[0], height=sides[1])
    else:
        swap = size.replace("{size}[::-1]", size=size)
    return fix(call, _MESSAGE, swap, *(renaming.edits if renaming else ()), safe=False)
