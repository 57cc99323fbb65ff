from mlmigrate.api import Call, Match, report, rule

_FUNCTIONS = (
    "read_image decode_image decode_jpeg decode_png decode_gif decode_webp encode_jpeg encode_png "
    "write_jpeg write_png"
)


@rule(
    "torchvision/image-io",
    on=[f"torchvision.{io}.{name}()" for io in ("io", "io.image") for name in _FUNCTIONS.split()],
    changed="0.29",
    errors=[
        "DeprecationWarning: The image decoding and encoding capabilities of TorchVision are "
        "deprecated"
    ],
)
def image_io(call: Call) -> Match | None:
    """Report the image decoders and encoders of `io`, which still work but are deprecated.

    Their successor, TorchCodec, is a new dependency, so the choice is left to you.
    """
    return report(call, f"`{call.qualname}` is deprecated. Use TorchCodec or Pillow.")
