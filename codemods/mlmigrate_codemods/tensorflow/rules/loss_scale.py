import ast

from mlmigrate.api import Call, Edit, Match, Node, Primitive, fix, report, rule
from mlmigrate_codemods.tensorflow.common.objects import keras_calls, keras_name, uses_tensorflow
from mlmigrate_codemods.tensorflow.common.respelling import move_to_tf_keras

_MESSAGE = "`loss_scale` is gone."
_BY_HAND = (
    f"{_MESSAGE} Give `LossScaleOptimizer` its `dynamic`, `initial_scale` and "
    "`dynamic_growth_steps` instead. A `LossScale` class of your own needs `tensorflow<2.4`."
)


@rule(
    "tensorflow/loss-scale",
    on=ast.Call,
    only_at=keras_calls,
    changed="2.9",
    errors=["ValueError: LossScaleOptimizer does not support arguments: `loss_scale`"],
)
def loss_scale(call: Call) -> Match | None:
    """Translate the `loss_scale` of the experimental mixed-precision classes.

    `'dynamic'` is the default now, and a number becomes `dynamic=False, initial_scale=number`.
    Anything else, such as a `LossScale` object, is reported.

        -from tensorflow.keras.mixed_precision.experimental import LossScaleOptimizer
        -optimizer = LossScaleOptimizer(inner, loss_scale=128)
        +from tf_keras.mixed_precision import LossScaleOptimizer
        +optimizer = LossScaleOptimizer(inner, initial_scale=128, dynamic=False)
    """
    name = keras_name(call) if uses_tensorflow(call) else None
    if name not in ("mixed_precision.LossScaleOptimizer", "mixed_precision.Policy"):
        return None
    scale = call.arg(1, "loss_scale")
    if scale is None or _is_todays_flag(call, scale):
        return None
    types = {fact.type for fact in scale.value.only(Primitive)}
    edits: list[Edit] = []
    if scale.value.constant in ("dynamic", "auto") and scale.is_pure:
        edits = [scale.delete()]
    elif types and types <= {int, float} and name.endswith("Optimizer"):
        edits = [call.set_keyword(scale, "initial_scale"), call.add_argument("dynamic", "False")]
    else:
        return report(call, _BY_HAND, f"`{scale.text}` is not known to be `'dynamic'` or a number")
    edits += [call.set_keyword(call.keywords[k], "inner_optimizer") for k in _inner(call)]
    edits += call.project.shared(move_to_tf_keras)
    return fix(call, _MESSAGE, *edits, safe=False)


def _inner(call: Call) -> set[str]:
    return call.keywords.keys() & {"opt", "optimizer"}


def _is_todays_flag(call: Call, scale: Node) -> bool:
    """The second parameter is now `dynamic`."""
    if "loss_scale" in call.keywords or "experimental" in (call.qualname or ""):
        return False
    return all(isinstance(fact, Primitive) and fact.type is bool for fact in scale.value.known)
