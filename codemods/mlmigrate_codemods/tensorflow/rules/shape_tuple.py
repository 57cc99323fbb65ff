import ast

from mlmigrate.api import Call, Match, Primitive, fix, rule
from mlmigrate_codemods.tensorflow.common.choice import is_native, why
from mlmigrate_codemods.tensorflow.common.objects import (
    is_build_shape,
    keras_calls,
    keras_name,
    uses_tensorflow,
)
from mlmigrate_codemods.tensorflow.common.releases import KERAS_3


@rule(
    "tensorflow/shape-tuple",
    on=ast.Call,
    only_at=keras_calls,
    changed=KERAS_3,
    errors=["AttributeError: 'tuple' object has no attribute 'as_list'"],
    symptoms=["ValueError: Cannot convert '2' to a shape"],
)
def shape_tuple(call: Call) -> Match | None:
    """Treat shapes as the tuples that they are in Keras 3.

    The shape that `build` gets has no `as_list`, and `Input` takes no bare number.

         import keras
        -inputs = keras.Input(shape=784)
        +inputs = keras.Input(shape=(784,))
    """
    if not uses_tensorflow(call):
        return None
    if call.receiver and call.method == "as_list" and is_build_shape(call.receiver):
        edit = call.replace("list({shape})", shape=call.receiver)
    elif keras_name(call) in ("Input", "layers.Input") and (shape := call.arg(0, "shape")):
        if {fact.type for fact in shape.value.only(Primitive)} != {int}:
            return None
        edit = shape.replace("({shape},)", shape=shape)
    else:
        return None
    message = "A shape is a tuple in Keras 3."
    return fix(call, message, edit, safe=True, evidence=why(call)) if is_native(call) else None
