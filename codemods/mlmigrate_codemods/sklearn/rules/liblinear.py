import ast

from mlmigrate.api import Call, Match, Node, cannot_tell, fix, method_called_on, report, rule, words

_PREDICTION = words("fit predict predict_proba decision_function score")
_SCORERS = words("sklearn.model_selection.{cross_val_score cross_val_predict}")
_WRAPPER = "sklearn.multiclass.OneVsRestClassifier"
_MESSAGE = "The default solver was liblinear, which fits each class against the rest."


@rule(
    "sklearn/liblinear",
    on="sklearn.linear_model.LogisticRegression()",
    changed="0.22",
    silent=True,
    errors=["ValueError: Solver lbfgs supports only 'l2' or None penalties, got l1 penalty."],
)
def liblinear(call: Call) -> Match | None:
    """Keep the solver that `LogisticRegression` had by default up to 0.21.

    That solver is liblinear, which since 1.7 accepts only two classes. A model that is only fitted
    and asked for predictions is therefore wrapped in `OneVsRestClassifier`, which is right for any
    number of classes. Any other model is reported, unless its L1 penalty leaves no choice of
    solver.

         from sklearn.linear_model import LogisticRegression
         from sklearn.multiclass import OneVsRestClassifier
        -model = OneVsRestClassifier(LogisticRegression())
        +model = OneVsRestClassifier(LogisticRegression(solver='liblinear'))
    """
    if call.passes(None, "solver", "multi_class"):
        return None
    solver = call.add_argument("solver", "'liblinear'")
    is_wrapped = isinstance(call.parent, Call) and call.parent.qualname == _WRAPPER
    if not call.unpacks:
        if is_wrapped or not call.project.ranges["sklearn"].reaches("1.7"):
            return fix(call, _MESSAGE, solver, safe=True)
        if _only_predicts(call) and "class_weight" not in call.keywords:
            wrapper = call.function.rename(_WRAPPER).code  # imported as the model's class is
            edit = call.replace("{wrapper}({call})", wrapper=wrapper, call=call)
            return fix(call, _MESSAGE, solver, edit, safe=False)
        if (penalty := call.arg(0, "penalty")) and penalty.value.constant == "l1":
            return fix(call, _MESSAGE, solver, safe=False, evidence="it must have two classes")
    if _is_searched(call):
        return cannot_tell(call)
    advice = "Pass `solver='liblinear'`, inside `OneVsRestClassifier` for more than two classes."
    return report(call, f"{_MESSAGE} {advice}")


def _is_searched(model: Call) -> bool:
    """Its file has a grid of solvers, which a search would set in place of the default."""
    keys = (key for grid in model.all_in_file(ast.Dict) for key in grid.children("keys"))
    has_grid = any(str(key.literal).rpartition("__")[2] == "solver" for key in keys)
    return has_grid and model.project.has_word("SearchCV")


def _only_predicts(model: Node) -> bool:
    return all(map(_is_prediction, model.uses()))


def _is_prediction(use: Node) -> bool:
    if call := method_called_on(use):
        is_plain = call.method in _PREDICTION and len(call.args) + len(call.keywords) <= 2
        return is_plain and (call.method != "fit" or _only_predicts(call))
    user = use.parent
    if isinstance(user, Call):
        return user.qualname in _SCORERS or bool(user.callees)
    return isinstance(user.ast, ast.Assign | ast.Expr)
