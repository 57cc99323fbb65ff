from mlmigrate.api import Call, Match, Node, fix, report, rule

_MODES = ("zeros", "reflect", "replicate", "circular")


@rule(
    "torch/padding-mode",
    on=[f"torch.nn.Conv{n}d()" for n in (1, 2, 3)],
    changed="1.5",
    silent=True,
    symptoms=["ValueError: padding_mode must be one of"],
)
def padding_mode(call: Call) -> Match | None:
    """Keep the padding that a convolution really had.

    Up to 1.4 every `padding_mode` but `'circular'` padded with zeros, whatever its name. Circular
    padding was the total for both sides, and is reported.

        -conv = nn.Conv2d(1, 1, 3, padding=1, padding_mode='same')
        +conv = nn.Conv2d(1, 1, 3, padding=1, padding_mode='zeros')
    """
    mode = call.arg(8, "padding_mode")
    name = mode.value.constant if mode else None
    if mode is None or not isinstance(name, str) or name == "zeros":
        return None
    if name == "circular":
        padding = call.arg(4, "padding")
        if padding is None or padding.literal == 0 or _follows_version(padding):
            return None
        return report(mode, "Circular padding was the total for both sides. Halve `padding`.")
    message = f"`{name}` was ignored, and the padding was zeros."
    if name in _MODES:  # which ported code may mean
        return report(mode, f"{message} Write `'zeros'` to keep the results and old weights.")
    return fix(mode, message, mode.replace("'zeros'"), safe=True, fits_any_source=True)


def _follows_version(padding: Node) -> bool:
    """As in `1 if torch.__version__ >= '1.5' else 2`, where the author has seen to the change."""
    tests = (test for origin in padding.origins() for test, _ in origin.conditions)
    return any("__version__" in test.text for test in tests)
