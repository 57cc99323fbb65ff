"""scikit-learn."""

from mlmigrate.api import Model
from mlmigrate_codemods.scientific.packs import library_pack
from mlmigrate_codemods.scientific.tables import minors, under
from mlmigrate_codemods.sklearn.renames import RENAMES

_USUAL_NAMES = {
    old: new for rows in RENAMES.values() for old, new in rows.items() if new.startswith("sklearn.")
}
_PACKAGES = "datasets impute metrics mixture model_selection multiclass preprocessing"


class SklearnModel(Model):
    def canonical(self, name: str) -> str:
        return _USUAL_NAMES.get(name, name)


pack = library_pack(
    "sklearn",
    title="scikit-learn",
    releases=[*minors(0, 14, 24), *minors(1, 0, 9)],
    modules=["sklearn", *under("sklearn", _PACKAGES)],
    introduced={"sklearn.model_selection": "0.18", "sklearn.impute": "0.20"},
    advice={
        **dict.fromkeys(
            under("sklearn", "cross_validation grid_search learning_curve"),
            "Use `sklearn.model_selection`, whose splitters take the data in `split`.",
        ),
        "sklearn.datasets.fetch_mldata": "`fetch_openml` has another order, and text labels.",
        "sklearn.datasets.load_boston": "Read the table from OpenML's `boston` or from a copy.",
        "sklearn.metrics.jaccard_similarity_score": "On single labels it was `accuracy_score`, and "
        "on several `jaccard_score(average='samples')`.",
        "sklearn.mixture.GMM": "Use `GaussianMixture(covariance_type='diag')` and `score_samples`.",
        "sklearn.decomposition.RandomizedPCA": "Use `PCA(svd_solver='randomized')`.",
        "sklearn.preprocessing.Imputer": "Use `sklearn.impute.SimpleImputer`.",
    },
    model=SklearnModel,
    packages={"scikit-learn": None, "sklearn": "scikit-learn"},
)
