from mlmigrate.api import Call, Container, Match, Primitive, fix, report, rule
from mlmigrate_codemods.tensorflow.common.choice import is_native, why
from mlmigrate_codemods.tensorflow.common.objects import LAYERS, Kind, calls_method

_PARAMETERS = ("name", "shape", "dtype", "initializer", "regularizer", "trainable", "constraint")


@rule(
    "tensorflow/add-weight",
    on=[".add_weight()", ".add_variable()"],
    changed="2.2",
    errors=["ValueError: `name` must be passed as a keyword argument"],
)
def add_weight(call: Call) -> Match | None:
    """Name the arguments of `add_weight`.

    The name comes first in Keras 2, and the shape in Keras 1 and 3.

         import keras
         layer = keras.layers.Layer()
        -layer.add_weight('kernel', (2, 2))
        +layer.add_weight(name='kernel', shape=(2, 2))
    """
    if not call.args or not calls_method(call, *LAYERS, Kind.METRIC):
        return None
    first, message = call.args[0], "The first parameter is not the same in every Keras."
    is_name = any(fact.type is str for fact in first.value.of(Primitive))
    is_name |= "shape" in call.keywords or bool(
        call.args[1:] and call.args[1].value.only(Container)
    )
    if not is_name:
        is_shape = "name" in call.keywords or first.value.only(Container)
        if not is_shape or len(call.args) > 1 or is_native(call):
            return None
        return fix(call, message, call.set_keyword(first, "shape"), safe=True)
    if not is_native(call):
        return None
    known = _PARAMETERS if calls_method(call, *LAYERS) else _PARAMETERS[:2]
    if len(call.args) > len(known) or any(arg.text.startswith("*") for arg in call.args):
        return report(call, f"{message} Pass all the arguments by name.")
    edits = [call.set_keyword(arg, name) for arg, name in zip(call.args, known, strict=False)]
    return fix(call, message, *edits, safe=True, evidence=why(call))
