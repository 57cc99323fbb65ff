from mlmigrate.api import Call, Container, Match, Node, Primitive, fix, rule
from mlmigrate_codemods.tensorflow.common.objects import may_call_model

_ON_BATCH = ("train_on_batch", "test_on_batch", "predict_on_batch")


@rule(
    "tensorflow/number-list",
    on=[f".{name}()" for name in (*_ON_BATCH, "fit", "evaluate")],
    changed="2.2",
    symptoms=[
        "AttributeError: 'int' object has no attribute 'shape'",
        "ValueError: Failed to find data adapter that can handle input",
    ],
)
def number_list(call: Call) -> Match | None:
    """Give a model an array, where it got a list of numbers.

    Keras made an array of such a list. Now it takes each number for an input or target of its own.

         import keras
         import numpy as np
         model = keras.Sequential()
        -model.train_on_batch(np.ones((2, 3)), [0, 1])
        +model.train_on_batch(np.ones((2, 3)), np.array([0, 1]))
    """
    given = [data for data in (call.arg(0, "x"), call.arg(1, "y")) if data]
    lists = [data for data in given if _is_number_list(data)]
    if not lists or not may_call_model(call):
        return None
    if call.method not in _ON_BATCH and all(data.value.of(Container) for data in given):
        return None  # Keras 2 still takes lists, if all the data are lists
    edits = (data.replace("numpy.array({x})", x=data) for data in lists)
    return fix(call, "A list of numbers is no longer taken for an array.", *edits, safe=True)


def _is_number_list(node: Node) -> bool:
    items = node.items()
    kinds = {fact.type for fact in items.only(Primitive)}
    is_list = {fact.type for fact in node.value.only(Container)} == {"list"}
    is_certain = node.value.is_certain and items.is_certain
    return is_list and is_certain and bool(kinds) and kinds <= {int, float, bool}
