from mlmigrate.api import Match, Moves, Node, rule
from mlmigrate_codemods.scientific.tables import moved

_MOVES = Moves(
    "pillow",
    {
        "3.0": {"PIL.Image.fromstring": "PIL.Image.frombytes"},
        "7.0": dict.fromkeys(["PIL.PILLOW_VERSION", "PIL.Image.PILLOW_VERSION"], "PIL.__version__"),
        "9.1": moved("PIL.Image", "PIL.Image", "ANTIALIAS:LANCZOS LINEAR:BILINEAR CUBIC:BICUBIC"),
        "10.3": {"PIL.ImageMath.eval": "PIL.ImageMath.unsafe_eval"},
    },
)


@rule(
    "pillow/moved",
    on=_MOVES.triggers,
    changed="3.0",
    errors=[
        "AttributeError: module 'PIL.Image' has no attribute 'ANTIALIAS'",
        "ImportError: cannot import name 'PILLOW_VERSION' from 'PIL'",
    ],
)
def moved_name(node: Node) -> Match | None:
    """Use the names that remain for `ANTIALIAS`, `LINEAR`, `CUBIC` and `PILLOW_VERSION`.

     from PIL import Image
    -small = Image.new('L', (4, 4)).resize((2, 2), Image.ANTIALIAS)
    +small = Image.new('L', (4, 4)).resize((2, 2), Image.LANCZOS)
    """
    return _MOVES.match(node)
