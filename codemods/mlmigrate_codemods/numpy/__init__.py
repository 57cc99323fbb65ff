"""NumPy."""

from mlmigrate.api import Model
from mlmigrate_codemods.numpy.arrays import numeric
from mlmigrate_codemods.scientific.packs import library_pack
from mlmigrate_codemods.scientific.tables import minors, under

# Not `product` or `math`, which another star import may as well have brought.
_STAR_IMPORTED = under(
    "numpy",
    "Inf Infinity infty NaN NAN NINF PINF float_ string_ unicode_ alltrue sometrue cumproduct "
    "round_ mat asfarray asscalar in1d trapz row_stack",
)


class NumpyModel(Model):
    def provides(self, name: str) -> bool:
        return name in _STAR_IMPORTED


pack = library_pack(
    "numpy",
    title="NumPy",
    releases=[*minors(1, 6, 26), *minors(2, 0, 4)],
    modules=["numpy"],
    introduced={"numpy.trapezoid": "2.0", "numpy.exceptions": "1.25", "numpy._core": "2.0"},
    advice={
        **dict.fromkeys(
            under("numpy", "fv ipmt irr mirr nper npv pmt ppmt pv rate"),
            "Take it from the `numpy-financial` package.",
        ),
        "numpy.find_common_type": "Use `numpy.result_type`.",
        "numpy.sctypes": "List the types, or test with `numpy.issubdtype`.",
        "numpy.testing.decorators": "Use pytest's marks.",
        "numpy.ndarray.newbyteorder": "Use `a.view(a.dtype.newbyteorder(order))`.",
    },
    model=NumpyModel,
    idioms={"numpy.random.default_rng": "1.17..", "numpy.typing*": "1.20.."},
    class_of=lambda node: "numpy.ndarray" if (x := numeric(node)) and x.is_numpy else None,
)
