"""What TensorFlow and Keras have lost, and what to do about it."""

from mlmigrate.api import Removals
from mlmigrate_codemods.tensorflow.common.tables import FOLDER

_PIN_1 = "or pin `tensorflow==1.15.5`, which needs Python 3.7."
_SLIM = f"Take it from the package `tf_slim`, {_PIN_1}"
_ESTIMATOR = "Write the training loop with Keras, or pin `tensorflow<2.16`."
_ADVICE = {
    "contrib": f"Copy what you need of it from TensorFlow 1.15, {_PIN_1}",
    "contrib.framework": _SLIM,
    "contrib.layers": _SLIM,
    "contrib.slim": _SLIM,
    "contrib.training.HParams": f"Use a dataclass or `types.SimpleNamespace`, {_PIN_1}",
    "estimator": _ESTIMATOR,
    "examples": f"Load the data with `keras.datasets` and batch it yourself, {_PIN_1}",
}
_KERAS_ADVICE = {
    "backend.image_dim_ordering": "Call `image_data_format`: `'tf'` is `'channels_last'`.",
    "backend.set_image_dim_ordering": "Call `set_image_data_format`: `'th'` is `'channels_first'`.",
    "estimator": _ESTIMATOR,
    "utils.multi_gpu_model": "Build the model in the scope of a `tf.distribute.MirroredStrategy`.",
    "wrappers": "Use the package `scikeras`, or pin `tensorflow<2.13`.",
}
ADVICE = {
    **{
        f"{root}.{name}": advice
        for root in ("tensorflow", "tensorflow.compat.v1")
        for name, advice in _ADVICE.items()
    },
    **{
        f"{root}.{name}": advice
        for root in ("keras", "tensorflow.keras", "tensorflow.python.keras")
        for name, advice in _KERAS_ADVICE.items()
    },
    "tensorflow_addons": "It was never ported to Keras 3. Copy the parts you use, or pin `<2.16`.",
}
_OLDER = {
    **dict.fromkeys(["tensorflow.contrib", "tensorflow.compat.v1.contrib"], ("1.15", "2.0")),
    "tensorflow.examples": ("1.14", "2.0"),
    "tensorflow.models": ("0.12", "1.0"),
    "tensorflow.nn.seq2seq": ("0.12", "1.0"),
    "tensorflow.compat.v1.nn.seq2seq": ("0.12", "1.0"),
    "tensorflow.image_summary": ("0.12", "1.0"),
    "tensorflow.audio_summary": ("0.12", "1.0"),
    "tensorflow_addons": ("2.15", "2.16"),
    "keras.layers.Merge": ("1.8", "2.0"),
    "keras.initializations": ("0.12", "1.0"),
    "keras.utils.visualize_util": ("0.12", "1.0"),
}

REMOVALS = Removals("tensorflow", FOLDER / "removed.tsv", ADVICE, _OLDER)
