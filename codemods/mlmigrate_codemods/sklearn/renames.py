"""scikit-learn's plain renames, by the release from which the old name warns or fails."""

from mlmigrate_codemods.scientific.tables import moved

_SELECTION = "sklearn.model_selection"

# These modules became private. Their public names are in the package above them.
_INNER_MODULES = {
    "cluster.k_means_": "KMeans MiniBatchKMeans k_means",
    "cluster.hierarchical": "AgglomerativeClustering",
    "datasets.base": "load_files load_iris load_digits get_data_home",
    "datasets.samples_generator": "make_blobs make_circles make_classification make_moons "
    "make_regression make_s_curve make_swiss_roll",
    "decomposition.pca": "PCA",
    "ensemble.forest": "RandomForestClassifier RandomForestRegressor ExtraTreesClassifier "
    "ExtraTreesRegressor",
    "ensemble.gradient_boosting": "GradientBoostingClassifier GradientBoostingRegressor",
    "ensemble.weight_boosting": "AdaBoostClassifier AdaBoostRegressor",
    "feature_selection.univariate_selection": "SelectKBest chi2 f_classif",
    "linear_model.base": "LinearRegression",
    "linear_model.logistic": "LogisticRegression LogisticRegressionCV",
    "linear_model.ridge": "Ridge RidgeCV RidgeClassifier",
    "linear_model.stochastic_gradient": "SGDClassifier SGDRegressor",
    "manifold.t_sne": "TSNE trustworthiness",
    "metrics.classification": "accuracy_score classification_report confusion_matrix f1_score "
    "log_loss precision_recall_fscore_support precision_score recall_score",
    "metrics.cluster.supervised": "adjusted_rand_score contingency_matrix "
    "normalized_mutual_info_score",
    "metrics.ranking": "auc average_precision_score precision_recall_curve roc_auc_score roc_curve",
    "metrics.regression": "mean_absolute_error mean_squared_error r2_score",
    "metrics.scorer": "make_scorer get_scorer check_scoring",
    "neighbors.kde": "KernelDensity",
    "neighbors.kd_tree": "KDTree",
    "neighbors.ball_tree": "BallTree",
    "neighbors.nearest_centroid": "NearestCentroid",
    "preprocessing.data": "MinMaxScaler StandardScaler normalize scale",
    "preprocessing.label": "LabelBinarizer LabelEncoder MultiLabelBinarizer label_binarize",
    "svm.classes": "SVC SVR LinearSVC OneClassSVM",
    "tree.tree": "DecisionTreeClassifier DecisionTreeRegressor",
    "tree.export": "export_graphviz export_text",
}

RENAMES = {
    "0.17": {
        "sklearn.lda.LDA": "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
        "sklearn.qda.QDA": "sklearn.discriminant_analysis.QuadraticDiscriminantAnalysis",
    },
    "0.18": {
        **moved(
            "sklearn.cross_validation",
            _SELECTION,
            "train_test_split cross_val_score cross_val_predict permutation_test_score",
        ),
        **moved(
            "sklearn.grid_search",
            _SELECTION,
            "GridSearchCV RandomizedSearchCV ParameterGrid ParameterSampler",
        ),
        **moved("sklearn.learning_curve", _SELECTION, "learning_curve validation_curve"),
    },
    "0.21": {
        "sklearn.externals.joblib": "joblib",
        "sklearn.externals.six": "six",
        "sklearn.externals.six.StringIO": "io.StringIO",
        "sklearn.utils.fixes.signature": "inspect.signature",
    },
    "0.22": {
        "sklearn.datasets.base.Bunch": "sklearn.utils.Bunch",
        "sklearn.feature_extraction.stop_words.ENGLISH_STOP_WORDS": (
            "sklearn.feature_extraction.text.ENGLISH_STOP_WORDS"
        ),
        "sklearn.metrics.calinski_harabaz_score": "sklearn.metrics.calinski_harabasz_score",
        **{
            old: new
            for inner, names in _INNER_MODULES.items()
            for old, new in moved(
                f"sklearn.{inner}", f"sklearn.{inner.rpartition('.')[0]}", names
            ).items()
        },
    },
    "1.0": {"sklearn.neighbors.DistanceMetric": "sklearn.metrics.DistanceMetric"},
}
