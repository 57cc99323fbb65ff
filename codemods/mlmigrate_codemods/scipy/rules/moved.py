from mlmigrate.api import Match, Moves, Node, report, rule
from mlmigrate_codemods.scientific.tables import moved, under, words

_FROM_NUMPY = (
    "absolute all allclose amax amin angle any append arange arctan arctan2 argmax argmin "
    "argsort argwhere around array array_equal asarray atleast_1d atleast_2d average bincount ceil "
    "clip column_stack complex64 complex128 concatenate conj convolve copy corrcoef cos cosh cov "
    "cross cumprod cumsum delete diag diff divide dot dstack e empty exp expand_dims eye finfo "
    "float32 float64 float_:float64 floor full genfromtxt histogram hstack identity imag inf "
    "Inf:inf inner int8 int16 int32 int64 interp isfinite isinf isnan isscalar kron linspace load "
    "loadtxt log1p logical_and logical_not logical_or logspace mat:asmatrix matrix maximum mean "
    "median meshgrid mgrid minimum mod multiply nan NaN:nan nan_to_num ndarray newaxis nonzero "
    "ones ones_like outer percentile pi poly1d polyfit polyval prod r_ c_ random ravel real repeat "
    "reshape roll save savetxt shape sign sin sinh size sort square squeeze stack std subtract sum "
    "tan tanh tile trace transpose uint8 unique var vectorize vstack where zeros zeros_like "
    "asmatrix product:prod resize"
)
_WINDOWS = (
    "barthann bartlett blackman blackmanharris bohman boxcar chebwin cosine exponential flattop "
    "gaussian general_gaussian hamming hann hanning:hann kaiser nuttall parzen triang tukey"
)
_OWN = words(
    "LowLevelCallable cluster constants datasets differentiate fft fftpack integrate interpolate "
    "io linalg misc ndimage odr optimize show_config signal sparse spatial special stats test "
    "version weave"
)
_SPARSE = "bsr coo csc csr dia dok lil"

_ROWS = {
    "1.0": {
        **moved("scipy.misc", "scipy.special", "comb factorial factorial2 logsumexp"),
        "scipy.misc.pade": "scipy.interpolate.pade",
    },
    "1.1": moved("scipy.signal", "scipy.signal.windows", _WINDOWS),
    "1.4": {
        **moved("scipy", "numpy", _FROM_NUMPY),
        **moved("scipy", "numpy.random", "rand randn"),
        # These gave complex numbers outside the real domain. `numpy.emath` cannot be imported from.
        **moved("scipy", "numpy.lib.scimath", "sqrt log log2 log10 power arccos arcsin arctanh"),
        "scipy.ifft": "numpy.fft.ifft",
    },
    "1.7": {"scipy.linalg.pinv2": "scipy.linalg.pinv"},
    "1.8": {
        **dict.fromkeys(
            under("scipy.ndimage", "filters fourier interpolation measurements morphology"),
            "scipy.ndimage",
        ),
        **dict.fromkeys(
            under("scipy.sparse.linalg", "eigen eigen.arpack eigen.arpack.arpack dsolve isolve"),
            "scipy.sparse.linalg",
        ),
        **{
            f"scipy.sparse.{kind}.{name}": f"scipy.sparse.{name}"
            for kind in _SPARSE.split()
            for name in (f"{kind}_matrix", f"isspmatrix_{kind}")
        },
        **moved("scipy.sparse.base", "scipy.sparse", "issparse isspmatrix spmatrix"),
        **moved("scipy.io.matlab.mio", "scipy.io", "loadmat savemat"),
        **moved("scipy.io.matlab.mio5_params", "scipy.io.matlab", "mat_struct"),
        **moved("scipy.spatial.qhull", "scipy.spatial", "ConvexHull Delaunay QhullError"),
        **moved("scipy.spatial.kdtree", "scipy.spatial", "KDTree"),
        **moved("scipy.spatial.ckdtree", "scipy.spatial", "cKDTree"),
        **moved("scipy.optimize.optimize", "scipy.optimize", "OptimizeResult fmin"),
        **moved("scipy.optimize.lbfgsb", "scipy.optimize", "fmin_l_bfgs_b"),
        **moved("scipy.signal.signaltools", "scipy.signal", "convolve2d lfilter resample"),
        **moved("scipy.stats.kde", "scipy.stats", "gaussian_kde"),
        "scipy.stats.stats": "scipy.stats",
    },
    "1.12": moved(
        "scipy.integrate", "scipy.integrate", "trapz:trapezoid cumtrapz:cumulative_trapezoid"
    ),
    "1.11": moved("scipy.linalg", "numpy", "tri tril triu"),
    "1.15": {"scipy.linalg.kron": "numpy.kron"},
}
_MOVES = Moves("scipy", _ROWS)


@rule(
    "scipy/moved",
    on=_MOVES.triggers,
    changed="1.0",
    errors=[
        "ImportError: cannot import name 'logsumexp' from 'scipy.misc'",
        "ModuleNotFoundError: No module named 'scipy.sparse.linalg.eigen.arpack'",
        "AttributeError: Module 'scipy' has no attribute 'zeros'",
    ],
)
def moved_name(node: Node) -> Match | None:
    """Take a name from where it lives now.

    Covers the mathematics of `scipy.misc`, the windows, inner modules such as `ndimage.filters`,
    and NumPy's functions, which `scipy` used to repeat. `scipy.sqrt` and `scipy.log` gave complex
    numbers for negative ones, as those of `numpy.lib.scimath` do.

        -from scipy.misc import comb
        +from scipy.special import comb
         pairs = comb(5, 2)
    """
    return _MOVES.match(node) or _other_numpy_name(node)


def _other_numpy_name(node: Node) -> Match | None:
    """The table of removed names lacks these, as they never were SciPy's own."""
    package, _, name = (node.import_path or "").rpartition(".")
    if package != "scipy" or name in _OWN or name.startswith("_"):
        return None
    if f"scipy.{name}" in _ROWS["1.4"] or not node.project.ranges["scipy"].reaches("1.4"):
        return None
    return report(node, f"`scipy` no longer repeats NumPy's names. Take `{name}` from `numpy`.")
