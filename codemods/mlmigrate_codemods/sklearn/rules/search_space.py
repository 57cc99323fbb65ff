import ast
import re
from collections.abc import Iterator

from mlmigrate.api import Call, Edit, Match, Node, fix, rule, words

_SEARCHES = words("sklearn.{model_selection grid_search}.{GridSearchCV RandomizedSearchCV}")
_TREES = "(RandomForest|ExtraTrees|DecisionTree|GradientBoosting)"
# Each row has the estimators, the release, and the old and new name of their parameter.
_NAMES = (
    ("LatentDirichletAllocation", "0.19", "n_topics", "n_components"),
    ("SGD.*|Perceptron|PassiveAggressive.*", "0.19", "n_iter", "max_iter"),
    ("AdaBoost.*|Bagging.*|CalibratedClassifierCV", "1.2", "base_estimator", "estimator"),
)
# Here the last two are the parameter, and the new code for its old values.
_VALUES = (
    (f"{_TREES}Classifier", "1.1", "max_features", {"auto": "'sqrt'"}),
    (f"{_TREES}Regressor", "1.1", "max_features", {"auto": "1.0"}),
    (f"{_TREES}Regressor", "1.0", "criterion", {"mse": "'squared_error'"}),
    (f"{_TREES}Regressor", "1.0", "criterion", {"mae": "'absolute_error'"}),
    ("GradientBoosting.*", "1.0", "loss", {"ls": "'squared_error'", "lad": "'absolute_error'"}),
    ("GradientBoosting.*", "1.1", "loss", {"deviance": "'log_loss'"}),
    ("SGD.*", "1.1", "loss", {"log": "'log_loss'", "squared_loss": "'squared_error'"}),
)


@rule(
    "sklearn/search-space",
    on=[f"{name}()" for name in _SEARCHES],
    changed="0.19",
    impact="numbers",
    symptoms=["ValueError: Invalid parameter ... for estimator"],
)
def search_space(search: Call) -> Match | None:
    """Respell the parameters and values that a search tries.

    A search only warns about a value that is gone, and chooses among the others.
    """
    estimator, space = (
        search.arg(0, "estimator"),
        search.arg(1, "param_grid", "param_distributions"),
    )
    if estimator is None or space is None:
        return None
    classes = _classes(estimator)
    edits = [edit for grid in _grids(space) for edit in _respelt(grid, classes)]
    message = "The search tries a parameter or value that is spelt otherwise now."
    return fix(search, message, *edits, safe=False) if edits else None


def _classes(estimator: Node) -> set[str]:
    """Its own, and those of the steps and estimators inside it."""
    parts = estimator.origins()
    for part in parts:
        inner = (origin for node in part.walk() for origin in node.origins())
        parts += [o for o in dict.fromkeys(inner) if _is_sklearn_call(o) and o not in parts]
    return {str(part.qualname).rpartition(".")[2] for part in parts if _is_sklearn_call(part)}


def _is_sklearn_call(node: Node) -> bool:
    return isinstance(node, Call) and (node.qualname or "").startswith("sklearn.")


def _grids(space: Node) -> list[Node]:
    made = space.origins()
    return made + [grid for n in made for item in n.children("elts") for grid in item.origins()]


def _respelt(grid: Node, classes: set[str]) -> Iterator[Edit]:
    def applies(estimators: str, release: str) -> bool:
        is_due = grid.project.ranges["sklearn"].reaches(release)
        return is_due and any(re.fullmatch(estimators, name) for name in classes)

    for name, key, values in _entries(grid):
        renamed = {old: new for kind, release, old, new in _NAMES if applies(kind, release)}
        path = "__".join(renamed.get(part, part) for part in name.split("__"))
        if path != name:
            yield (
                grid.set_keyword(values, path)
                if isinstance(grid, Call)
                else key.replace(repr(path))
            )
        rows = [
            new for *when, word, new in _VALUES if word == path.split("__")[-1] and applies(*when)
        ]
        for item in (origin for source in values.item_sources() for origin in source.origins()):
            choices = {row[old] for row in rows for old in row if old == item.literal}
            if len(choices) == 1:  # there are two if it may be a classifier or a regressor
                yield item.replace(choices.pop())


def _entries(grid: Node) -> list[tuple[str, Node, Node]]:
    """Each has the parameter's name, where that is written, and its values."""
    if isinstance(grid, Call) and grid.qualname == "builtins.dict":
        return [(name, values, values) for name, values in grid.keywords.items()]
    if not isinstance(grid.ast, ast.Dict) or None in grid.ast.keys:
        return []
    pairs = zip(grid.children("keys"), grid.children("values"), strict=True)
    return [(key.literal, key, values) for key, values in pairs if isinstance(key.literal, str)]
