"""NumPy's plain renames, by the release from which the old name warns or fails."""

from mlmigrate_codemods.scientific.tables import moved

_INNER_MODULES = {
    "lib": "pad unique",
    "lib.arraypad": "pad",
    "lib.arraysetops": "unique isin intersect1d setdiff1d union1d",
    "lib.function_base": "append average copy delete diff flip insert interp median meshgrid "
    "percentile quantile select vectorize angle",
    "lib.index_tricks": "ix_ mgrid ogrid r_ c_ s_ unravel_index",
    "lib.npyio": "load save savez loadtxt savetxt genfromtxt",
    "lib.shape_base": "expand_dims split array_split tile dstack column_stack",
    "lib.twodim_base": "diag eye tri tril triu fliplr flipud",
    "lib.type_check": "real imag nan_to_num",
    "core.fromnumeric": "argmax argmin argsort clip mean ndim prod product:prod reshape resize "
    "shape size sort squeeze std sum trace transpose var",
    "core.multiarray": "array ndarray dtype zeros empty arange concatenate dot where",
    "core.numeric": "array asarray full inf Inf:inf Infinity:inf nan NaN:nan ones zeros zeros_like",
    "core.shape_base": "hstack vstack stack",
}

RENAMES = {
    "1.18": moved(
        "numpy.testing.utils",
        "numpy.testing",
        "assert_equal assert_allclose assert_almost_equal assert_array_equal "
        "assert_array_almost_equal assert_raises",
    ),
    "1.21": {"numpy.typeDict": "numpy.sctypeDict"},
    "1.24": moved(
        "numpy",
        "numpy",
        "bool8:bool_ int0:intp uint0:uintp object0:object_ str0:str_ bytes0:bytes_ void0:void",
    ),
    "1.25": {
        "numpy.math": "math",
        "numpy.warnings": "warnings",
        "numpy.os": "os",
        "numpy.sys": "sys",
        **moved(
            "numpy",
            "numpy",
            "product:prod cumproduct:cumprod alltrue:all sometrue:any round_:round",
        ),
    },
    "2.0": {
        "numpy.NINF": "-numpy.inf",
        "numpy.PZERO": "0.0",
        "numpy.NZERO": "-0.0",
        "numpy.core.defchararray": "numpy.char",
        "numpy.core.records": "numpy.rec",
        "numpy.linalg.linalg": "numpy.linalg",
        **moved(
            "numpy",
            "numpy",
            "Inf:inf Infinity:inf infty:inf PINF:inf NaN:nan NAN:nan float_:float64 "
            "complex_:complex128 cfloat:complex128 singlecomplex:complex64 longfloat:longdouble "
            "longcomplex:clongdouble clongfloat:clongdouble string_:bytes_ unicode_:str_ "
            "mat:asmatrix trapz:trapezoid row_stack:vstack issubsctype:issubdtype",
        ),
        **moved(
            "numpy",
            "numpy.exceptions",
            "AxisError ComplexWarning ModuleDeprecationWarning RankWarning TooHardError "
            "VisibleDeprecationWarning",
        ),
        **{
            old: new
            for module, names in _INNER_MODULES.items()
            for old, new in moved(f"numpy.{module}", "numpy", names).items()
        },
    },
}
