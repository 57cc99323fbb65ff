"""Fixes that write names of `compat.v1`, and so depend on how the program imports it."""

from mlmigrate.api import Edit, Node
from mlmigrate_codemods.tensorflow.common.graphs import program_of
from mlmigrate_codemods.tensorflow.common.majors import V1, is_old_layer
from mlmigrate_codemods.tensorflow.common.mentions import Mention
from mlmigrate_codemods.tensorflow.common.respelling import move_to_tf_keras


def v1_name(node: Node, name: str) -> str:
    program = program_of(node)
    return program.v1_name(node, name) if program else f"{V1}.{name}"


def groundwork(mention: Mention) -> list[Edit]:
    """The edits without which `v1_name` would mean something else, or nothing."""
    program = program_of(mention.node)
    keras = mention.node.project.shared(move_to_tf_keras) if is_old_layer(mention) else []
    return [*(program.edits if program else []), *keras]
