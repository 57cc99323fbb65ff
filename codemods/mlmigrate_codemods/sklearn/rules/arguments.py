from dataclasses import dataclass

from mlmigrate.api import Call, Match, fix, rule
from mlmigrate_codemods.scientific.arguments import (
    Arguments,
    Change,
    Dropped,
    KeywordOnly,
    Renamed,
    Respelt,
)
from mlmigrate_codemods.scientific.tables import under


@dataclass(frozen=True)
class _IdleSeed(Change):
    def match(self, call: Call) -> Match | None:
        seed, shuffle = call.arg(None, "random_state"), call.arg(1, "shuffle")
        if seed is None or seed.literal is None or call.unpacks:
            return None
        if shuffle and shuffle.value.constant is not False:
            return None
        return fix(call, "`random_state` is refused without `shuffle`.", seed.delete(), safe=True)


@dataclass(frozen=True)
class _Epochs(Change):
    def match(self, call: Call) -> Match | None:
        renamed = Renamed(self.release, "n_iter", "max_iter").match(call)
        if renamed is None or not renamed.edits or call.passes(None, "tol"):
            return renamed
        return fix(
            call, renamed.message, *renamed.edits, call.add_argument("tol", "None"), safe=True
        )


def _named(start: int, names: str) -> Change:
    return KeywordOnly("0.23", start, names)


def _scoring(names: str) -> Change:
    return Respelt("0.18", "scoring", {name: f"'neg_{name}'" for name in names.split()})


_ARGUMENTS = Arguments(
    "sklearn",
    (
        under("sklearn.model_selection", "KFold StratifiedKFold"),
        _named(1, "shuffle random_state"),
        _IdleSeed("0.22"),
    ),
    (
        under("sklearn.model_selection", "ShuffleSplit StratifiedShuffleSplit"),
        _named(1, "test_size train_size random_state"),
    ),
    (
        under("sklearn.model_selection", "cross_val_score GridSearchCV RandomizedSearchCV"),
        _scoring("mean_squared_error mean_absolute_error median_absolute_error log_loss"),
        Dropped("0.22", "iid", [False], "The mean over folds is no longer weighted by their size."),
    ),
    (["sklearn.model_selection.cross_val_score"], _named(3, "")),  # the fourth has had two meanings
    (
        ["sklearn.ensemble.AdaBoostClassifier"],
        Dropped("1.6", "algorithm", ["SAMME"], "Only SAMME is left, which gives another model."),
    ),
    (["sklearn.model_selection.GridSearchCV"], _named(2, "scoring")),
    (
        under("sklearn.model_selection", "cross_val_score cross_val_predict cross_validate"),
        Renamed("1.4", "fit_params", "params"),
    ),
    (["sklearn.preprocessing.OneHotEncoder"], Renamed("1.2", "sparse", "sparse_output")),
    (
        ["sklearn.preprocessing.OneHotEncoder"],
        Dropped("0.20", "categorical_features", ["all"], "Pick columns with `ColumnTransformer`."),
        Dropped("0.20", "n_values", ["auto"], "List each column's values in `categories`."),
    ),
    (["sklearn.preprocessing.label_binarize"], _named(1, "classes neg_label pos_label")),
    (["sklearn.preprocessing.normalize"], _named(2, "axis copy return_norm")),
    (["sklearn.preprocessing.scale"], _named(1, "axis with_mean with_std copy")),
    (["sklearn.manifold.TSNE"], Renamed("1.5", "n_iter", "max_iter")),
    (
        ["sklearn.cluster.KMeans"],
        Dropped("0.23", "n_jobs"),
        Dropped("0.23", "precompute_distances"),
        Respelt("1.1", "algorithm", {"full": "'lloyd'", "auto": None}),
    ),
    (["sklearn.cluster.AgglomerativeClustering"], Renamed("1.2", "affinity", "metric")),
    (["sklearn.cluster.DBSCAN"], _named(1, "min_samples metric")),
    (
        ["sklearn.decomposition.LatentDirichletAllocation"],
        Renamed("0.19", "n_topics", "n_components"),
    ),
    (
        under("sklearn.linear_model", "LinearRegression Ridge RidgeCV Lasso LassoCV ElasticNet"),
        Dropped("1.0", "normalize", [False], "Scale the data first, and any `alpha` to match."),
    ),
    (
        under("sklearn.linear_model", "SGDClassifier SGDRegressor Perceptron"),
        _Epochs("0.19"),
        Respelt("1.1", "loss", {"log": "'log_loss'", "squared_loss": "'squared_error'"}),
    ),
    (
        ["sklearn.linear_model.LogisticRegression"],
        Dropped("1.5", "multi_class", ["auto", "multinomial"], "Use `OneVsRestClassifier`."),
        Respelt("1.8", "penalty", {"l2": None, "l1": "1"}, "l1_ratio"),
    ),
    (
        [
            *under("sklearn.ensemble", "RandomForestRegressor ExtraTreesRegressor"),
            "sklearn.tree.DecisionTreeRegressor",
        ],
        Respelt("1.0", "criterion", {"mse": "'squared_error'", "mae": "'absolute_error'"}),
        Respelt("1.1", "max_features", {"auto": "1.0"}),
    ),
    (
        [
            *under("sklearn.ensemble", "RandomForestClassifier ExtraTreesClassifier"),
            "sklearn.tree.DecisionTreeClassifier",
        ],
        Respelt("1.1", "max_features", {"auto": "'sqrt'"}),
    ),
    (
        under("sklearn.ensemble", "GradientBoostingClassifier GradientBoostingRegressor"),
        Respelt("1.1", "loss", {"deviance": "'log_loss'", "ls": "'squared_error'"}),
    ),
    (
        under(
            "sklearn.ensemble",
            "AdaBoostClassifier AdaBoostRegressor BaggingClassifier BaggingRegressor",
        ),
        Renamed("1.2", "base_estimator", "estimator"),
    ),
    (["sklearn.calibration.CalibratedClassifierCV"], Renamed("1.2", "base_estimator", "estimator")),
    (["sklearn.feature_selection.RFE"], _named(1, "n_features_to_select step")),
    (["sklearn.feature_selection.SelectKBest"], _named(1, "k")),
    (["sklearn.neighbors.NearestNeighbors"], _named(0, "n_neighbors radius algorithm")),
    (under("sklearn.neighbors", "KNeighborsClassifier KNeighborsRegressor"), _named(1, "weights")),
    (under("sklearn.svm", "SVC"), _named(0, "C kernel degree gamma")),
    (["sklearn.metrics.confusion_matrix"], _named(2, "labels sample_weight")),
    (
        ["sklearn.metrics.classification_report"],
        _named(2, "labels target_names sample_weight digits"),
    ),
    (
        under("sklearn.metrics", "f1_score precision_score recall_score"),
        _named(2, "labels pos_label average"),
    ),
    (["sklearn.metrics.fbeta_score"], _named(2, "beta labels pos_label average")),
    (["sklearn.metrics.accuracy_score"], _named(2, "normalize sample_weight")),
    (
        under("sklearn.metrics", "roc_curve precision_recall_curve"),
        _named(2, "pos_label sample_weight"),
    ),
    (under("sklearn.metrics", "roc_auc_score average_precision_score"), _named(2, "average")),
    (["sklearn.metrics.auc"], Dropped("0.20", "reorder", [False], "Sort the points by x first.")),
    (
        ["sklearn.metrics.mean_squared_error"],
        Dropped("1.4", "squared", [True], "Use `root_mean_squared_error`."),
    ),
    (
        under("sklearn.utils", "compute_class_weight class_weight.compute_class_weight"),
        _named(1, "classes y"),
    ),
)


@rule(
    "sklearn/arguments",
    on=_ARGUMENTS.triggers,
    changed="0.18",
    errors=[
        "TypeError: OneHotEncoder.__init__() got an unexpected keyword argument 'sparse'",
        "ValueError: Setting a random_state has no effect since shuffle is False.",
    ],
    symptoms=[
        "TypeError: too many positional arguments",
        "TypeError: ... takes ... positional argument... given",
        "InvalidParameterError: The ... parameter of ... must be",
    ],
)
def arguments(call: Call) -> Match | None:
    """Follow arguments that were renamed, respelt, dropped or made keyword-only.

    One whose loss changes the result, such as `LinearRegression(normalize=True)`, is reported.

         from sklearn.preprocessing import OneHotEncoder
        -encoder = OneHotEncoder(sparse=False)
        +encoder = OneHotEncoder(sparse_output=False)
    """
    return _ARGUMENTS.match(call)
