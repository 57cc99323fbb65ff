import ast
from dataclasses import replace

from mlmigrate.api import Call, Code, Match, Node, fix, report, rule
from mlmigrate_codemods.scipy.image_helpers import IMREAD, IMRESIZE, IMROTATE, IMSAVE, TOIMAGE

_HELPERS = {
    "imread": IMREAD,
    "imsave": IMSAVE,
    "imresize": IMRESIZE,
    "imrotate": IMROTATE,
    "toimage": TOIMAGE,
}
_MODULES = ("scipy.misc", "scipy.misc.pilutil")
_MODES = (None, "F", "L", "P", "RGB", "RGBA")


@rule(
    "scipy/images",
    on=["scipy.ndimage.imread", *(f"{module}.{name}" for module in _MODULES for name in _HELPERS)],
    changed="1.0",
    errors=[
        "ImportError: cannot import name 'imresize' from 'scipy.misc'",
        "AttributeError: module 'scipy.misc' has no attribute 'imread'",
    ],
)
def images(node: Node) -> Match | None:
    """Replace `imread`, `imsave`, `imresize`, `imrotate` and `toimage` with functions on Pillow.

    No library has them with the same numbers: all but `imread` stretched data that was not uint8
    to 0-255, and `imresize` took (height, width), a fraction or a percentage. The functions are
    added to the file, and calls keep their arguments.
    """
    if isinstance(node.ast, ast.alias):
        return None  # the import goes with its last use
    name, call = (node.qualname or "").rpartition(".")[2], node.parent
    message = f"`{node.qualname}` is gone."
    if isinstance(call, Call) and call.function == node and not _is_covered(name, call):
        return report(node, f"{message} Build the image with Pillow, in this mode or palette.")
    return fix(node, message, node.replace("{helper}", helper=_helper(node, name)), safe=True)


def _is_covered(name: str, call: Call) -> bool:
    mode = call.arg(3 if name == "imresize" else None, "mode")
    has_palette = call.passes(5, "pal")
    return name == "imread" or (not has_palette and (mode is None or mode.value.constant in _MODES))


def _helper(node: Node, name: str) -> Code:
    if "{toimage}" not in _HELPERS[name]:
        return node.helper(f"pil_{name}", _HELPERS[name])
    inner = _helper(node, "toimage")
    outer = node.helper(f"pil_{name}", _HELPERS[name].replace("{toimage}", str(inner.parts[0])))
    return replace(outer, helpers=inner.helpers + outer.helpers)
