from mlmigrate.api import Call, Match, Node, fix, rule
from mlmigrate_codemods.scientific.tables import under, words
from mlmigrate_codemods.scientific.tracing import trace

_METHODS = words("fit fit_transform fit_predict transform predict predict_proba score")
_FUNCTIONS = [
    *under("sklearn.metrics.pairwise", "cosine_similarity euclidean_distances pairwise_distances"),
    *under("sklearn.preprocessing", "normalize scale"),
    "sklearn.metrics.pairwise_distances",
]


@rule(
    "sklearn/matrix-input",
    on=[*(f".{name}()" for name in _METHODS), *(f"{name}()" for name in _FUNCTIONS)],
    changed="1.0",
    errors=[
        "TypeError: np.matrix is not supported. Please convert to a numpy array with np.asarray."
    ],
)
def matrix_input(call: Call) -> Match | None:
    """Convert an `np.matrix`, such as `todense()` returns, before scikit-learn gets it.

     import numpy as np
     from sklearn.preprocessing import StandardScaler
    -def fit(counts): return StandardScaler().fit(counts.todense())
    +def fit(counts): return StandardScaler().fit(np.asarray(counts.todense()))
    """
    if call.receiver and {getattr(f, "library", "") for f in call.receiver.value} != {"sklearn"}:
        return None
    matrices = [argument for argument in call.args if True in trace(argument, _makes_matrix)]
    if not matrices or any(trace(matrix, _makes_matrix) != {True} for matrix in matrices):
        return None
    edits = [matrix.replace("numpy.asarray({x})", x=matrix) for matrix in matrices]
    return fix(call, "scikit-learn refuses `np.matrix` now.", *edits, safe=True)


def _makes_matrix(node: Node) -> bool:
    makers = under("numpy", "matrix mat asmatrix")
    return isinstance(node, Call) and (node.method == "todense" or node.qualname in makers)
