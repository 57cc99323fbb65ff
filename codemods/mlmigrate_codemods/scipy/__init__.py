"""SciPy."""

from mlmigrate_codemods.scientific.packs import library_pack
from mlmigrate_codemods.scientific.tables import minors, under

_PACKAGES = "datasets integrate interpolate io linalg ndimage optimize signal sparse.linalg sparse"

pack = library_pack(
    "scipy",
    title="SciPy",
    releases=[*minors(0, 12, 19), *minors(1, 0, 17)],
    modules=["scipy", *under("scipy", f"{_PACKAGES} spatial special stats")],
    advice={
        "scipy.misc": "Use Pillow for images, and `scipy.special` or `scipy.datasets`.",
        "scipy.misc.bytescale": "Stretch the data to 0-255, round it and cast it to uint8.",
        "scipy.misc.derivative": "Write out the central difference, or use `scipy.differentiate`.",
        "scipy.stats.itemfreq": "Use `numpy.unique` with `return_counts=True`.",
        "scipy.stats.binom_test": "Use `scipy.stats.binomtest(...).pvalue`.",
        "scipy.interpolate.interp2d": "`RectBivariateSpline` is nearest, but it swaps the axes.",
    },
    # What is left of the module only warns, and the stub is a class, which the script cannot tell.
    older={"scipy.misc": ("1.14", "1.15"), "scipy.interpolate.interp2d": ("1.13", "1.14")},
)
