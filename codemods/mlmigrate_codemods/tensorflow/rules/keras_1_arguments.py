import ast

from mlmigrate.api import Arguments, Call, Edit, Match, report, rule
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
_RENAMED = {
    "Model": {"input": "inputs", "output": "outputs"},
    "Dense": _LAYER | {"output_dim": "units"},
    "Dropout": {"p": "rate"},
    "Embedding": {"init": "embeddings_initializer", "W_regularizer": "embeddings_regularizer"},
    **{f"{name}{n}D": _CONVOLUTION for name in ("Conv", "Convolution") for n in "123"},
    **{
        f"{name}{n}D": _WINDOW | {"pool_length": "pool_size", "stride": "strides"}
        for name in ("MaxPooling", "MaxPool", "AveragePooling", "AvgPool")
        for n in "123"
    },
    **dict.fromkeys(["LSTM", "GRU", "SimpleRNN"], _RECURRENT),
    "fit": {"nb_epoch": "epochs"},
}
_BY_HAND = ("dim_ordering", "nb_row", "nb_col", "consume_less", "forget_bias_init")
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
    package, _, name = (keras_name(call) or "").rpartition(".")
    if call.method in ("fit", "fit_generator") and may_call_model(call):
        name = "fit"
    if name not in _RENAMED or package not in ("", "layers", "models"):
        return None
    if old := next((keyword for keyword in _BY_HAND if keyword in call.keywords), None):
        return report(call, f"{_MESSAGE} Give `{old}` in today's terms.")
    arguments = Arguments(call)
    for old, new in _RENAMED[name].items():
        arguments.rename(old, new)
    has_old_keywords = arguments.findings > 0
    if name in ("Conv2D", "Convolution2D") and (edits := _kernel_size(call, has_old_keywords)):
        arguments.edit(*edits)
        arguments.say("The two sides of the kernel are one pair now.")
        if not has_old_keywords:
            arguments.doubt("the third argument is taken for a side, and not for the stride")
    if arguments.findings:
        arguments.say(_MESSAGE)
    return arguments.match()


def _kernel_size(call: Call, is_old: bool) -> list[Edit]:
    if len(call.args) != 3 or call.unpacks or call.keywords.keys() & {"padding", "data_format"}:
        return []
    rows, columns = call.args[1:]
    are_numbers = all(type(side.value.constant) is int for side in (rows, columns))
    is_square = are_numbers and rows.value.constant == columns.value.constant
    if not (is_old or (is_square and is_standalone(call))) or isinstance(rows.ast, ast.Tuple):
        return []
    pair = call.add_argument(1, "({rows}, {columns})", rows=rows, columns=columns)
    return [pair, rows.delete(), columns.delete()]
