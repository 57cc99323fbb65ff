from mlmigrate.api import Call, Match, rule
from mlmigrate_codemods.scientific.arguments import Arguments, Dropped, Renamed, Respelt
from mlmigrate_codemods.scientific.tables import under

_ARGUMENTS = Arguments(
    "scipy",
    (
        under("scipy.linalg", "eigh eigvalsh"),
        Renamed("1.5", "eigvals", "subset_by_index"),
        Dropped("1.5", "turbo"),
    ),
    (["scipy.linalg.solve"], Respelt("1.9", "sym_pos", {True: "'pos'", False: None}, "assume_a")),
    (
        under("scipy.sparse.linalg", "bicg bicgstab cg cgs gmres lgmres minres qmr"),
        Renamed("1.12", "tol", "rtol"),
    ),
)


@rule(
    "scipy/arguments",
    on=_ARGUMENTS.triggers,
    changed="1.5",
    errors=["TypeError: eigh() got an unexpected keyword argument 'eigvals'"],
)
def arguments(call: Call) -> Match | None:
    """Follow the renamed arguments of `eigh`, `solve` and the iterative solvers.

     from scipy.linalg import eigh
    -values, vectors = eigh([[2, 0], [0, 1]], eigvals=(0, 0))
    +values, vectors = eigh([[2, 0], [0, 1]], subset_by_index=(0, 0))
    """
    return _ARGUMENTS.match(call)
