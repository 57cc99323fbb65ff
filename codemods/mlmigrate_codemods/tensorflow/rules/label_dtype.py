import ast

from mlmigrate.api import Call, Function, Match, Name, Node, Operation, fix, rule
from mlmigrate_codemods.tensorflow.common.choice import is_native
from mlmigrate_codemods.tensorflow.common.closures import own_losses
from mlmigrate_codemods.tensorflow.common.graphs import program_of
from mlmigrate_codemods.tensorflow.common.objects import uses_tensorflow
from mlmigrate_codemods.tensorflow.common.releases import ONE_KERAS

_MISMATCH = "that does not match type"


@rule(
    "tensorflow/label-dtype",
    on=ast.FunctionDef,
    changed=ONE_KERAS,
    silent=True,
    impact="crash",
    symptoms=[f"TypeError: Input 'y' of '...' Op has type ... {_MISMATCH}"],
)
def label_dtype(loss: Function) -> Match | None:
    """Cast the labels in a loss of the project's own, which used to get them as floats.

    That concerns a loss that multiplies, adds or subtracts them as they come, and any in which
    `migrate run` has seen the dtypes clash. Keras 3 casts them by itself.
    """
    if not uses_tensorflow(loss) or len(loss.parameters) != 2:
        return None
    if loss not in loss.project.shared(own_losses) or is_native(loss):
        return None
    if (program := program_of(loss)) and program.graph_use:  # a placeholder converts them
        return None
    labels, predictions = (parameter.ast.arg for parameter in loss.parameters)
    uses = [node for node in loss.walk() if isinstance(node, Name) and node.name == labels]
    has_clashed = any(line.has_failed_with(_MISMATCH) for line in loss.children("body"))
    if any(map(_is_cast, uses)) or not (has_clashed or any(map(_is_computed_with, uses))):
        return None
    first = loss.children("body")[ast.get_docstring(loss.ast) is not None]
    cast = "{labels} = tensorflow.cast({labels}, {predictions}.dtype)"
    edit = first.insert_before(cast, labels=labels, predictions=predictions)
    doubt = "it is needed only if the labels are integers or booleans"
    return fix(
        loss, "A loss gets the labels in their own dtype now.", edit, safe=False, evidence=doubt
    )


def _is_cast(labels: Node) -> bool:
    call = labels.parent
    return isinstance(call, Call) and call.function.text.endswith(("cast", "to_float"))


def _is_computed_with(labels: Node) -> bool:
    return isinstance(labels.parent, Operation) and isinstance(labels.parent.ast, ast.BinOp)
