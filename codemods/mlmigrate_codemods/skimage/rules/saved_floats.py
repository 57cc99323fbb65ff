import re

from mlmigrate.api import Call, Match, cannot_tell, fix, rule

_NAME = "as_bytes"
_HELPER = '''\
def {name}(image):
    """Convert floats and booleans for a PNG or JPEG file, as `imsave` used to do itself."""
    image = image[:, :, 0] if image.shape[2:] == (1,) else image
    if image.dtype.kind == 'f' and (image.min() < 0 or image.max() > 1):
        image = skimage.exposure.rescale_intensity(image, out_range=(0.0, 1.0))
    return skimage.util.img_as_ubyte(image) if image.dtype.kind in 'fb' else image'''
_TAKES_BYTES = re.compile(r"\.(png|jpe?g|bmp)\b", re.IGNORECASE)
_MAKES_INTEGERS = re.compile(rf"uint(8|16)?\b|ubyte|{_NAME}")
_REFUSALS = ("cannot write mode F", "Cannot handle this data type")


@rule(
    "skimage/saved-floats",
    on="skimage.io.imsave()",
    changed="0.20",
    silent=True,
    impact="crash",
    symptoms=[
        "OSError: cannot write mode F as PNG",
        "TypeError: Cannot handle this data type: ...",
    ],
    clue="skimage",
)
def saved_floats(call: Call) -> Match | None:
    """Convert floats to bytes before `imsave` writes a PNG, JPEG or BMP file.

    Values from 0 to 1 are scaled, and any others are stretched over the whole range. An image that
    the code visibly makes of integers is left alone.
    """
    path, image = call.arg(0, "fname"), call.arg(1, "arr")
    if path is None or image is None:
        return None
    if not call.has_failed_with(*_REFUSALS):
        if any(_MAKES_INTEGERS.search(source.text) for source in (image, *image.origins())):
            return None
        if not any(_TAKES_BYTES.search(source.text) for source in (path, *path.origins())):
            return cannot_tell(image)
    edit = image.replace("{convert}({image})", convert=call.helper(_NAME, _HELPER), image=image)
    doubt = f"`{image.text}` may hold floats; integers pass unchanged"
    return fix(call, "`imsave` no longer converts floats.", edit, safe=False, evidence=doubt)
