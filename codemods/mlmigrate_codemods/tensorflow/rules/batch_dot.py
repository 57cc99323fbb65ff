import ast

from mlmigrate.api import Call, Match, report, rule
from mlmigrate_codemods.tensorflow.common.mentions import in_file
from mlmigrate_codemods.tensorflow.common.objects import keras_calls, keras_name, uses_tensorflow

_MESSAGE = (
    "Above three dimensions, `batch_dot` took all but the last two for batch dimensions, and now "
    "takes only the first. If that applies here, write `tf.matmul` or `tf.einsum`."
)


@rule(
    "tensorflow/batch-dot",
    on=ast.Call,
    only_at=keras_calls,
    changed="2.0",
    silent=True,
    symptoms=["ValueError: Cannot do batch_dot on inputs with shapes"],
)
def batch_dot(call: Call) -> Match | None:
    """Report `K.batch_dot` in a file that applies it to more than three dimensions.

    Up to Keras 2.2 it was a `matmul` there. An axis of 3 or more in any call is the sign.
    """
    if not (uses_tensorflow(call) and _is_batch_dot(call)):
        return None
    calls = (mention.call for mention in in_file(call) if mention.call)
    deep = next((other for other in calls if _is_batch_dot(other) and _is_deep(other)), None)
    evidence = f"{deep.where} names an axis of 3 or more" if deep else ""
    return report(call, _MESSAGE, f"{evidence}; it works with `keras==2.2.4`") if deep else None


def _is_batch_dot(call: Call) -> bool:
    return keras_name(call) == "backend.batch_dot"


def _is_deep(call: Call) -> bool:
    axes = call.arg(2, "axes")
    numbers = (part.literal for part in axes.walk()) if axes else ()
    return any(isinstance(number, int) and number >= 3 for number in numbers)
