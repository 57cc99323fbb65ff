from dataclasses import dataclass

from mlmigrate.api import Call, Match, fix, rule
from mlmigrate_codemods.scientific.arguments import Arguments, Change, Renamed
from mlmigrate_codemods.scientific.tables import under


@dataclass(frozen=True)
class _NanThreshold(Change):
    def match(self, call: Call) -> Match | None:
        limit = call.keywords.get("threshold")
        if limit is None or str(limit.qualname or limit.literal).lower() not in (
            "numpy.nan",
            "nan",
        ):
            return None
        return fix(call, "`threshold` must be a number.", limit.replace("sys.maxsize"), safe=True)


_ARGUMENTS = Arguments(
    "numpy",
    (["numpy.histogram"], Renamed("1.15", "normed", "density", "`normed` was off for uneven bins")),
    (under("numpy", "histogram2d histogramdd"), Renamed("1.24", "normed", "density")),
    (
        under("numpy", "percentile quantile nanpercentile nanquantile"),
        Renamed("1.22", "interpolation", "method"),
    ),
    (["numpy.reshape"], Renamed("2.1", "newshape", "shape")),
    (["numpy.unravel_index"], Renamed("1.16", "dims", "shape")),
    (["numpy.set_printoptions"], _NanThreshold("1.16")),
)


@rule(
    "numpy/arguments",
    on=_ARGUMENTS.triggers,
    changed="1.15",
    errors=[
        "TypeError: histogram() got an unexpected keyword argument 'normed'",
        "ValueError: threshold must be non-NAN, try sys.maxsize for untruncated representation",
    ],
)
def arguments(call: Call) -> Match | None:
    """Follow the renamed `normed`, `interpolation`, `newshape` and `dims`, and `threshold=np.nan`.

     import numpy as np
    -median = np.percentile([1, 2], 50, interpolation='lower')
    +median = np.percentile([1, 2], 50, method='lower')
    """
    return _ARGUMENTS.match(call)
