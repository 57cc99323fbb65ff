from mlmigrate.api import Attribute, Call, Match, Node, Subscript, fix, rule
from mlmigrate_codemods.tensorflow.common.graphs import program_of
from mlmigrate_codemods.tensorflow.common.objects import is_build_shape, uses_tensorflow


@rule(
    "tensorflow/dimension-value",
    on=".value",
    changed="2.0",
    symptoms=["AttributeError: 'int' object has no attribute 'value'"],
    clue=r"shape.*\.value\b",
)
def dimension_value(member: Attribute) -> Match | None:
    """Drop the `.value` of a dimension, which is a plain number now.

    Graph code is left alone, as `disable_v2_behavior()` brings the old dimensions back.

         import tensorflow as tf
        -width = tf.ones([2, 3]).shape[1].value
        +width = tf.ones([2, 3]).shape[1]
    """
    item = member.receiver
    if not (isinstance(item, Subscript) and uses_tensorflow(member)):
        return None
    origins = item.receiver.origins()
    if not (
        is_build_shape(item)
        or _is_shape(item.receiver)
        or (origins and all(map(_is_shape, origins)))
    ):
        return None
    program = program_of(member)
    if program is None or program.graph_use or program.is_switched:
        return None
    edit = member.replace("{item}", item=item)
    return fix(member, "A dimension is a plain number now.", edit, safe=False)


def _is_shape(node: Node) -> bool:
    is_asked = isinstance(node, Call) and node.method == "get_shape"
    return is_asked or (isinstance(node, Attribute) and node.name == "shape")
