from mlmigrate.api import Call, Match, rule
from mlmigrate_codemods.scientific.arguments import Arguments, OldDefault
from mlmigrate_codemods.scientific.tables import under

_FORESTS = "RandomForestClassifier RandomForestRegressor ExtraTreesClassifier ExtraTreesRegressor"
_SEARCHES = "cross_val_score cross_val_predict cross_validate GridSearchCV RandomizedSearchCV"
_DEFAULTS = Arguments(
    "sklearn",
    (
        under(
            "sklearn.metrics", "normalized_mutual_info_score cluster.normalized_mutual_info_score"
        ),
        OldDefault("0.22", "average_method", "'geometric'", 2),
    ),
    (
        under("sklearn.metrics", "adjusted_mutual_info_score cluster.adjusted_mutual_info_score"),
        OldDefault("0.22", "average_method", "'max'", 2),
    ),
    (
        under("sklearn.svm", "SVC SVR NuSVC NuSVR OneClassSVM"),
        OldDefault("0.22", "gamma", "'auto'", 2, unless=("kernel", "linear")),
    ),
    (under("sklearn.ensemble", _FORESTS), OldDefault("0.22", "n_estimators", "10", 0)),
    (under("sklearn.model_selection", _SEARCHES), OldDefault("0.22", "cv", "3", 4)),
    (
        under("sklearn.model_selection", "KFold StratifiedKFold"),
        OldDefault("0.22", "n_splits", "3", 0),
    ),
    (["sklearn.cluster.KMeans"], OldDefault("1.4", "n_init", "10", 2)),
    (["sklearn.cluster.MiniBatchKMeans"], OldDefault("1.4", "n_init", "3")),
    (
        ["sklearn.manifold.TSNE"],
        OldDefault("1.2", "init", "'random'"),
        OldDefault("1.2", "learning_rate", "200.0", 3),
    ),
    (
        ["sklearn.decomposition.LatentDirichletAllocation"],
        OldDefault("0.20", "learning_method", "'online'"),
    ),
)


@rule("sklearn/old-default", on=_DEFAULTS.triggers, changed="0.20")
def old_default(call: Call) -> Match | None:
    """Write out a default that has changed since the range's start.

    These are the averaging of NMI and AMI, `gamma` of the SVMs, the size of a forest, the number of
    folds, `n_init` of `KMeans`, the start and the rate of `TSNE`, and LDA's `learning_method`.

         from sklearn.cluster import KMeans
        -clusters = KMeans(n_clusters=3)
        +clusters = KMeans(n_clusters=3, n_init=10)
    """
    return _DEFAULTS.match(call)
