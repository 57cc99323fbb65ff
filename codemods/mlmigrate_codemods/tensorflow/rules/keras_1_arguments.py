import ast

from mlmigrate.api import Arguments, Call, Edit, Match, rule
from mlmigrate_codemods.tensorflow.common.layers import is_standalone
from mlmigrate_codemods.tensorflow.common.objects import (
    keras_calls,
    keras_name,
    may_call_model,
    uses_tensorflow,
)

_LAYER = {
    "init": "kernel_initializer",
    "W_regularizer": "kernel_regularizer",
    "b_regularizer": "bias_regularizer",
    "W_constraint": "kernel_constraint",
    "b_constraint": "bias_constraint",
    "bias": "use_bias",
}
_WINDOW = {"border_mode": "padding"}
_CONVOLUTION = _LAYER | _WINDOW | {"nb_filter": "filters", "filter_length": "kernel_size"}
_CONVOLUTION |= {"subsample": "strides", "subsample_length": "strides"}
_RECURRENT = _LAYER | {
    "output_dim": "units",
    "inner_init": "recurrent_initializer",
    "inner_activation": "recurrent_activation",
    "U_regularizer": "recurrent_regularizer",
    "dropout_W": "dropout",
    "dropout_U": "recurrent_dropout",
}
_SPATIAL = ("UpSampling", "ZeroPadding", "Cropping", "GlobalAveragePooling", "GlobalMaxPooling")
_TRANSPOSED = "Conv2DTranspose"
_RENAMED = {
    "Model": {"input": "inputs", "output": "outputs"},
    "Dense": _LAYER | {"output_dim": "units"},
    "Dropout": {"p": "rate"},
    **{f"SpatialDropout{n}D": {"p": "rate"} for n in "123"},
    "GaussianDropout": {"p": "rate"},
    "GaussianNoise": {"sigma": "stddev"},
    "PReLU": {"init": "alpha_initializer"},
    "BatchNormalization": {"beta_init": "beta_initializer", "gamma_init": "gamma_initializer"},
    "Embedding": {
        "init": "embeddings_initializer",
        "W_regularizer": "embeddings_regularizer",
        "W_constraint": "embeddings_constraint",
    },
    "UpSampling1D": {"length": "size"},
    **{f"{name}{n}D": {} for name in _SPATIAL for n in "23"},
    "ImageDataGenerator": {},
    "Tokenizer": {"nb_words": "num_words"},
    "load_data": {"nb_words": "num_words"},
    "to_categorical": {"nb_classes": "num_classes"},
    "random_normal": {"std": "stddev"},
    "conv2d": _WINDOW,
    "pool2d": _WINDOW,
    **{f"{name}{n}D": _CONVOLUTION for name in ("Conv", "Convolution") for n in "123"},
    _TRANSPOSED: _CONVOLUTION,
    **{
        f"{name}{n}D": _WINDOW | {"pool_length": "pool_size", "stride": "strides"}
        for name in ("MaxPooling", "MaxPool", "AveragePooling", "AvgPool")
        for n in "123"
    },
    **dict.fromkeys(["LSTM", "GRU", "SimpleRNN"], _RECURRENT),
    "fit": {"nb_epoch": "epochs"},
    "compile": {},
}
_SIDES = {f"{name}{n}D": n for name in ("Conv", "Convolution") for n in (2, 3)}
_SIDES[_TRANSPOSED] = 2
_METHODS = ("fit", "fit_generator", "compile")
# Each old keyword has its new one, and the new code for each value.
_RESPELT = {
    "dim_ordering": (
        "data_format",
        {"'tf'": "'channels_last'", "'th'": "'channels_first'", "'default'": ""},
    ),
    "forget_bias_init": ("unit_forget_bias", {"'one'": "", "'zero'": "False"}),
}
# These had no effect in Keras 1.2, or none on the result, if they have one of the values.
_IDLE = {
    "consume_less": ["*"],
    "class_mode": ["*"],
    "show_accuracy": ["False"],
}
_ADVICE = {"show_accuracy": "Give `compile` the argument `metrics=['accuracy']`."}
_MESSAGE = "These are the arguments of Keras 1, which Keras 2 translated up to 2.3."


@rule(
    "tensorflow/keras-1-arguments",
    on=ast.Call,
    only_at=keras_calls,
    changed="2.2",
    errors=[
        "TypeError: TensorFlowTrainer.fit() got an unexpected keyword argument 'nb_epoch'",
        "TypeError: ('Keyword argument not understood:', 'border_mode')",
    ],
)
def keras_1_arguments(call: Call) -> Match | None:
    """Translate the arguments of Keras 1, such as `nb_epoch`, `border_mode` and `Model(input=)`.

    `Conv2D(32, 3, 3)` meant a kernel of 3 by 3, and would now mean a stride of 3.

         from keras.layers import Conv2D
        -layer = Conv2D(32, 3, 3, border_mode='same')
        +layer = Conv2D(32, (3, 3), padding='same')
    """
    if not uses_tensorflow(call):
        return None
    name = (keras_name(call) or "").rpartition(".")[2]
    if call.method in _METHODS and may_call_model(call):
        name = call.method.removesuffix("_generator")
    if name not in _RENAMED:
        return None
    arguments = Arguments(call)
    _translate(arguments, name)
    has_old_keywords = arguments.findings > 0
    may_be_old = has_old_keywords or name != _TRANSPOSED
    if (
        name in _SIDES
        and may_be_old
        and (edits := _kernel_size(call, _SIDES[name], has_old_keywords))
    ):
        arguments.edit(*edits)
        arguments.say("The sides of the kernel are one tuple now.")
        if not has_old_keywords and _SIDES[name] == 2:
            arguments.doubt("the third argument is taken for a side, and not for the stride")
    if arguments.findings:
        arguments.say(_MESSAGE)
    return arguments.match()


def _translate(arguments: Arguments, name: str) -> None:
    for old, new in _RENAMED[name].items():
        arguments.rename(old, new)
    for old, (new, values) in _RESPELT.items():
        arguments.respell(old, values, new)
    for old, idle in _IDLE.items():
        arguments.drop(old, idle, _ADVICE.get(old, ""))
    arguments.combine(["nb_row", "nb_col"], "kernel_size", "({nb_row}, {nb_col})")
    if name == "BatchNormalization":
        arguments.drop("mode", ["0"], "Call the layer with `training=True` for mode 2.")
    if name == _TRANSPOSED and arguments.is_given("output_shape"):
        arguments.drop("output_shape")
        arguments.doubt("the output's shape now follows from the strides and the padding")
    if name == "Embedding":
        arguments.drop("dropout", ["0", "0.0"], "Put a `SpatialDropout1D` after the layer.")


def _kernel_size(call: Call, count: int, is_old: bool) -> list[Edit]:
    sides = call.args[1:]
    if len(sides) != count or call.unpacks or call.keywords.keys() & {"padding", "data_format"}:
        return []
    are_numbers = all(type(side.value.constant) is int for side in sides)
    is_square = are_numbers and len({side.value.constant for side in sides}) == 1
    if not (is_old or (is_square and is_standalone(call))) or isinstance(sides[0].ast, ast.Tuple):
        return []
    holes = {f"side{number}": side for number, side in enumerate(sides)}
    listed = ", ".join(f"{{{hole}}}" for hole in holes)
    return [call.add_argument(1, f"({listed})", **holes), *(side.delete() for side in sides)]
