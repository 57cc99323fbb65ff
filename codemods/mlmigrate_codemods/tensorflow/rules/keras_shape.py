import ast

from mlmigrate.api import Attribute, Match, Project, fix, rule
from mlmigrate_codemods.tensorflow.common.graphs import program_of
from mlmigrate_codemods.tensorflow.common.objects import uses_tensorflow


@rule(
    "tensorflow/keras-shape",
    on="._keras_shape",
    changed="2.2",
    errors=["AttributeError: 'KerasTensor' object has no attribute '_keras_shape'"],
)
def keras_shape(member: Attribute) -> Match | None:
    """Read a tensor's `shape` for the `_keras_shape` that standalone Keras gave it.

    A project that sets or tests for that attribute itself is left alone.

         import keras
        -width = keras.Input((3,))._keras_shape[-1]
        +width = keras.Input((3,)).shape[-1]
    """
    if not uses_tensorflow(member) or member.project.shared(_manages_it):
        return None
    program, parent = program_of(member), member.parent
    if program and program.graph_use:  # where a dimension is no plain number
        edit = member.replace("tuple({tensor}.shape.as_list())", tensor=member.receiver)
    elif isinstance(parent.ast, ast.Subscript) and not isinstance(parent.ast.slice, ast.Slice):
        edit = member.rename("shape")
    else:
        edit = member.replace("tuple({tensor}.shape)", tensor=member.receiver)
    return fix(member, "`_keras_shape` is gone.", edit, safe=False)


def _manages_it(project: Project) -> bool:
    for node in project.mentioning("_keras_shape"):
        match node.ast:
            case ast.Attribute(_, "_keras_shape", ast.Store()) | ast.Constant("_keras_shape"):
                return True
    return False
