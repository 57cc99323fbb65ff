"""How the names of TensorFlow 1 and 2 differ."""

from mlmigrate.api import words
from mlmigrate_codemods.tensorflow.common.mentions import Mention
from mlmigrate_codemods.tensorflow.common.tables import joined, lies_in, prefixes, table

V1 = "tensorflow.compat.v1"

_CELLS = words(
    "RNNCell BasicRNNCell BasicLSTMCell LSTMCell GRUCell MultiRNNCell LSTMStateTuple "
    "DropoutWrapper ResidualWrapper DeviceWrapper"
)
_STATIC = words("static_rnn static_bidirectional_rnn static_state_saving_rnn")
_BATCHED = words(
    "cholesky cholesky_solve fft ifft fft2d ifft2d matrix_band_part matrix_determinant matrix_diag "
    "matrix_diag_part matrix_inverse matrix_solve matrix_transpose matrix_triangular_solve"
)
# A module of `contrib`, the one that has these names of it today, and the names.
_KEPT = [
    ("data", "data", "Dataset Iterator TextLineDataset TFRecordDataset FixedLengthRecordDataset"),
    ("data", "data.experimental", "AUTOTUNE bucket_by_sequence_length group_by_window unbatch"),
    ("data", "data.experimental", "ignore_errors map_and_batch parallel_interleave"),
    ("data", "data.experimental", "make_csv_dataset prefetch_to_device shuffle_and_repeat"),
    ("distributions", "distributions", "Bernoulli Beta Categorical Dirichlet Exponential Gamma"),
    ("distributions", "distributions", "Laplace Multinomial Normal StudentT Uniform kl_divergence"),
    ("framework", "", "argsort is_tensor sort"),
    ("framework", "train", "init_from_checkpoint list_variables load_checkpoint load_variable"),
    ("lite", "lite", "Interpreter TFLiteConverter"),
    ("lookup", "lookup", "KeyValueTensorInitializer TextFileInitializer"),
    ("signal", "signal", "frame hamming_window hann_window inverse_stft overlap_and_add stft"),
    ("signal", "signal", "linear_to_mel_weight_matrix mfccs_from_log_mel_spectrograms"),
]
RENAMED = {
    "batch_matmul": "matmul",
    "complex_abs": "abs",
    "concat_v2": "concat",
    "histogram_summary": "summary.histogram",
    "image.per_image_whitening": "image.per_image_standardization",
    "inv": "reciprocal",
    "list_diff": "setdiff1d",
    "listdiff": "setdiff1d",
    "merge_all_summaries": "summary.merge_all",
    "merge_summary": "summary.merge",
    "mul": "multiply",
    "neg": "negative",
    "nn.bidirectional_rnn": "nn.static_bidirectional_rnn",
    "nn.rnn": "nn.static_rnn",
    "nn.state_saving_rnn": "nn.static_state_saving_rnn",
    "pack": "stack",
    "scalar_summary": "summary.scalar",
    "select": "where",
    "sub": "subtract",
    "train.SummaryWriter": "summary.FileWriter",
    "unpack": "unstack",
    **{f"contrib.rnn.{name}": f"nn.rnn_cell.{name}" for name in _CELLS},
    **{f"contrib.rnn.core_rnn_cell.{name}": f"nn.rnn_cell.{name}" for name in _CELLS},
    **{f"contrib.rnn.{name}": f"nn.{name}" for name in _STATIC},
    **{f"batch_{name}": name for name in _BATCHED},
    **{
        f"contrib.{old}.{name}": joined(new, name)
        for old, new, names in _KEPT
        for name in words(names)
    },
    "contrib.deprecated.histogram_summary": "summary.histogram",
    "contrib.deprecated.scalar_summary": "summary.scalar",
    "contrib.lookup.HashTable": "lookup.StaticHashTable",
    "contrib.util.make_ndarray": "make_ndarray",
    "contrib.util.make_tensor_proto": "make_tensor_proto",
    "contrib.framework.get_or_create_global_step": "train.get_or_create_global_step",
    "contrib.framework.get_global_step": "train.get_global_step",
    "contrib.framework.nest.flatten": "nest.flatten",
    "contrib.framework.nest.map_structure": "nest.map_structure",
    "contrib.framework.nest.pack_sequence_as": "nest.pack_sequence_as",
}
"""Names of 0.x and of `contrib`, with what they are in `compat.v1`."""
CONTRIB_LAYERS = {"contrib.layers.flatten": "flatten", "contrib.layers.fully_connected": "dense"}
_NEED_KERAS_2 = ("layers", "nn.rnn_cell")


def short_name(path: str) -> str:
    """`nn.relu` for the function in `tensorflow` or in `compat.v1`."""
    return path.removeprefix(V1 if lies_in(path, V1) else "tensorflow").lstrip(".")


def is_plain(mention: Mention) -> bool:
    """Tell whether it is a name of TensorFlow's that does not say which major version it means."""
    is_own = lies_in(mention.path, "tensorflow") and not mention.keras
    return is_own and not lies_in(mention.path, "tensorflow.compat.v1", "tensorflow.compat.v2")


def only_in(major: str, path: str) -> bool:
    rows = (table("majors").get(prefix) for prefix in prefixes(short_name(path)))
    return [major] in rows


def has_old_keyword(mention: Mention) -> bool:
    """Such as `keep_dims`, for a function that both versions have."""
    row = table("majors").get(short_name(mention.path), [])
    return bool(mention.call and mention.call.keywords.keys() & set(row[1:]))


def is_old_layer(mention: Mention) -> bool:
    """Tell whether it is, or will be, a name that `compat.v1` takes from Keras 2."""
    name = short_name(mention.path)
    return name in CONTRIB_LAYERS or lies_in(RENAMED.get(name, name), *_NEED_KERAS_2)
