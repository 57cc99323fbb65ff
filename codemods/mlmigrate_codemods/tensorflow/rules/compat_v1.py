import ast

from mlmigrate.api import Match, Node, Project, fix, rule
from mlmigrate_codemods.tensorflow.common.graphs import Program, programs
from mlmigrate_codemods.tensorflow.common.mentions import anchor
from mlmigrate_codemods.tensorflow.common.objects import uses_tensorflow


def _anchors_in(module: Node) -> list[Node]:
    anchors = module.project.shared(_anchors) if uses_tensorflow(module) else ()
    return [node for node in anchors if node.path == module.path]


@rule(
    "tensorflow/compat-v1",
    on=[ast.alias, ast.Name, ast.Attribute],
    only_at=_anchors_in,
    changed="2.0",
    errors=[
        "AttributeError: module 'tensorflow' has no attribute 'placeholder'",
        "RuntimeError: tf.placeholder() is not compatible with eager execution",
        "TypeError: reduce_sum() got an unexpected keyword argument 'keep_dims'",
        "Warning: The name tf.... is deprecated. Please use tf.compat.v1",
    ],
)
def compat_v1(node: Node) -> Match | None:
    """Run TensorFlow 1 code through `compat.v1`.

    The import changes in every file of the program, since names that both versions have may mean
    something else: the second argument of `tf.nn.dropout` was the share to keep. Code that runs
    a graph also gets `disable_v2_behavior()`, as does a Keras model whose loss reads one of
    its tensors. In a file that is partly ported, and for a range that starts with 2.0, only the old
    names change.

        -import tensorflow as tf
        +import tensorflow.compat.v1 as tf
        +
        +tf.disable_v2_behavior()
         x = tf.placeholder(tf.float32)
    """
    program = node.project.shared(_anchors).get(node) if uses_tensorflow(node) else None
    if program is None:
        return None
    message, evidence = "This is TensorFlow 1 code, which `compat.v1` runs.", []
    if program.old_names:
        old = program.old_names[0].node
        evidence.append(f"{old.where} uses `{old.text}` as TensorFlow 1 had it")
    if program.graph_use:
        message += " It needs eager mode switched off."
        evidence.append(f"{program.graph_use.node.where} works on a graph")
    is_safe = bool(program.converted) or not program.graph_use
    return fix(node.statement, message, *program.edits, safe=is_safe, evidence="; ".join(evidence))


def _anchors(project: Project) -> dict[Node, Program]:
    found = {}
    for program in dict.fromkeys(project.shared(programs).values()):
        causes = [*program.old_names, *filter(None, [program.graph_use])]
        imports = [alias for aliases in program.converted.values() for alias in aliases]
        if program.edits and (node := anchor([*imports, *(cause.node for cause in causes)])):
            found[node] = program
    return found
