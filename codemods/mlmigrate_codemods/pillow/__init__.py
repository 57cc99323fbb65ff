"""Pillow."""

from mlmigrate_codemods.pillow.objects import Kind, kind_of
from mlmigrate_codemods.scientific.packs import library_pack
from mlmigrate_codemods.scientific.tables import minors, under

_LAST_MINORS = {2: 9, 3: 4, 4: 3, 5: 4, 6: 2, 7: 2, 8: 4, 9: 5, 10: 4, 11: 3, 12: 3, 13: 0}

pack = library_pack(
    "pillow",
    title="Pillow",
    releases=[name for major, last in _LAST_MINORS.items() for name in minors(major, 0, last)],
    modules=["PIL", *under("PIL", "Image ImageDraw ImageFont ImageMath")],
    introduced={"PIL.Image.Resampling": "9.1"},
    advice={"PIL.VERSION": "It was always '1.1.7'. Pillow's own version is `PIL.__version__`."},
    class_of=lambda node: "PIL.Image.Image" if kind_of(node) is Kind.IMAGE else None,
)
