"""Which names of `contrib` the package tf_slim has, and what it needs on today's TensorFlow."""

import re

from mlmigrate.api import words
from mlmigrate_codemods.tensorflow.common.majors import short_name
from mlmigrate_codemods.tensorflow.common.mentions import Mention
from mlmigrate_codemods.tensorflow.common.tables import lies_in

NETS = "tf_slim.nets"
_HOMES = ("contrib.slim.python.slim", "contrib.slim")
_INNER_LAYERS = re.compile(
    r"^contrib\.layers\.python\.layers\.((layers|initializers|regularizers)\.)?"
)
_COPIED = words(
    """
    contrib.layers.{avg_pool2d avg_pool3d batch_norm bias_add conv1d conv2d conv3d conv2d_in_plane
    conv2d_transpose conv3d_transpose convolution convolution1d convolution2d convolution3d
    convolution2d_in_plane convolution2d_transpose convolution3d_transpose dense_to_sparse dropout
    flatten fully_connected layer_norm linear max_pool2d max_pool3d maxout one_hot_encoding relu
    relu6 repeat separable_conv2d separable_convolution2d softmax spatial_softmax stack unit_norm
    group_norm instance_norm optimize_loss xavier_initializer xavier_initializer_conv2d
    variance_scaling_initializer l1_regularizer l2_regularizer l1_l2_regularizer sum_regularizer
    apply_regularization summarize_tensor summarize_tensors summarize_activation
    summarize_activations summarize_collection}
    contrib.framework.{arg_scope add_arg_scope has_arg_scope add_model_variable create_global_step
    assign_from_checkpoint assign_from_checkpoint_fn assign_from_values assign_from_values_fn
    filter_variables get_local_variables get_model_variables get_trainable_variables
    get_unique_variable get_variables get_variables_by_name get_variables_by_suffix
    get_variables_to_restore local_variable model_variable variable}
    """
)
_USE_LOST_NAMES = words(
    "tf_slim.{batch_norm nets metrics losses.metric_learning tfexample_decoder assert_global_step}"
)

REPAIR = '''\
def {name}():
    """Put back the private names of TensorFlow that tf_slim 1.1 still uses."""
    from tensorflow.compat import v1
    from tensorflow.python.framework import ops
    from tensorflow.python.layers import normalization
    from tensorflow.python.ops import array_ops, control_flow_ops
    from tf_keras.src.legacy_tf_layers.normalization import BatchNormalization

    normalization.BatchNormalization = BatchNormalization
    ops.Tensor, ops.IndexedSlices = v1.Tensor, v1.IndexedSlices
    array_ops.stack, array_ops.unstack = v1.stack, v1.unstack
    for lost in ('Assert', 'case', 'cond', 'while_loop'):
        setattr(control_flow_ops, lost, getattr(v1, lost))'''


def slim_name(path: str) -> str | None:
    """Return what tf_slim calls the name of TensorFlow's, if it has it."""
    name = _INNER_LAYERS.sub("contrib.layers.", short_name(path))
    if name in _COPIED:
        return f"tf_slim.{name.rpartition('.')[2]}"
    home = next((home for home in _HOMES if lies_in(name, home)), None)
    return home and f"tf_slim{name.removeprefix(home)}"


def keeps_its_spelling(use: Mention) -> bool:
    """Tell whether it goes through a variable that will hold a part of tf_slim which has
    the name.
    """
    root, new = slim_name(use.root_path), slim_name(use.path)
    if root is None or new is None:
        return False
    return lies_in(root, NETS) or not lies_in(new, NETS)  # the nets need an import of their own


def needs_repair(mention: Mention) -> bool:
    return lies_in(slim_name(mention.path) or "", *_USE_LOST_NAMES)
