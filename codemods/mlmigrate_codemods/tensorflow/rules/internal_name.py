import ast

from mlmigrate.api import Match, Node, rule
from mlmigrate_codemods.tensorflow.common.private_names import moves


@rule(
    "tensorflow/internal-name",
    on=[ast.alias, "tensorflow.python.*"],
    changed="2.0",
    errors=[
        "AttributeError: module 'tensorflow.python.ops.control_flow_ops' has no attribute 'cond'",
        "ImportError: cannot import name 'distribution_strategy_context'",
    ],
)
def internal_name(node: Node) -> Match | None:
    """Replace a name that has left its place in `tensorflow.python`.

    The new name is the public one under which the old release offered the very same object.

         import tensorflow as tf
        -from tensorflow.python.framework import ops
        -is_tensor = isinstance(x, ops.Tensor)
        +is_tensor = isinstance(x, tf.Tensor)
    """
    is_internal = (node.import_path or "").startswith("tensorflow.python.")
    return moves().match(node) if is_internal else None
