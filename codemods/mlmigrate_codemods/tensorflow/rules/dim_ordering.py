from mlmigrate.api import Attribute, Call, Match, Operation, fix, rule

_FORMATS = {"tf": "'channels_last'", "th": "'channels_first'"}
_FUNCTIONS = {
    "image_dim_ordering": "image_data_format",
    "set_image_dim_ordering": "set_image_data_format",
}


@rule(
    "tensorflow/dim-ordering",
    on=[f"keras.backend.{name}()" for name in _FUNCTIONS],
    changed="2.0",
    errors=["AttributeError: module 'keras.backend' has no attribute 'image_dim_ordering'"],
)
def dim_ordering(call: Call) -> Match | None:
    """Ask for the data format instead of the dimension ordering, and set it likewise.

    `'tf'` is `'channels_last'`, and `'th'` is `'channels_first'`.

         from keras import backend as K
        -axis = 1 if K.image_dim_ordering() == 'th' else 3
        +axis = 1 if K.image_data_format() == 'channels_first' else 3
    """
    old, test = (call.qualname or "").rpartition(".")[2], call.parent
    is_compared = isinstance(test, Operation) and test.left == call
    ordering = test.right if isinstance(test, Operation) and is_compared else call.arg(0)
    if (
        ordering is None
        or ordering.literal not in _FORMATS
        or not isinstance(call.function, Attribute)
    ):
        return None
    edits = call.function.rename(_FUNCTIONS[old]), ordering.replace(_FORMATS[str(ordering.literal)])
    return fix(call, f"`{old}` is now `{_FUNCTIONS[old]}`.", *edits, safe=True)
