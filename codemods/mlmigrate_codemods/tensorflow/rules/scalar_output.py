import ast

from mlmigrate.api import Call, Function, Match, Node, Operation, fix, rule
from mlmigrate_codemods.tensorflow.common.graphs import program_of
from mlmigrate_codemods.tensorflow.common.objects import keras_calls, keras_name

_REDUCTIONS = ("sum", "mean", "reduce_sum", "reduce_mean")
_DEEPEST = 6


@rule(
    "tensorflow/scalar-output",
    on=ast.Call,
    changed="2.2",
    symptoms=["ValueError: slice index -1 of dimension 0 out of bounds"],
    only_at=keras_calls,
)
def scalar_output(call: Call) -> Match | None:
    """Give a `Lambda` that computes one loss for the batch the shape that it declares.

    Standalone Keras trained a model whose output was a scalar, and tf_keras in graph mode does
    not. The new shape leaves a result that has one value for each sample as it is.
    """
    shape = call.arg(1, "output_shape") if keras_name(call) == "layers.Lambda" else None
    if shape is None or [size.literal for size in shape.children("elts")] != [1]:
        return None
    program, function = program_of(call), call.arg(0, "function")
    if not (program and program.graph_use and function):
        return None
    functions = (origin for origin in function.origins() if isinstance(origin, Function))
    scalars = [result for f in functions for result in _results(f) if _is_total(result)]
    edits = [result.replace("tensorflow.reshape({x}, (-1, 1))", x=result) for result in scalars]
    message = "In graph mode a model's output needs a dimension now."
    return fix(call, message, *edits, safe=False) if edits else None


def _results(function: Function) -> list[Node]:
    if isinstance(function.ast, ast.Lambda):
        return [function.child("body")]
    exits = (n for n in function.walk() if isinstance(n.ast, ast.Return) and n.scope == function)
    return [value for line in exits for value in line.children("value")]


def _is_total(node: Node, depth: int = 0) -> bool:
    """Tell whether it comes by arithmetic from a reduction over all axes."""
    origins = node.origins() if depth < _DEEPEST else []
    operands = (x for o in origins if isinstance(o, Operation) for x in (o.right, o.left))
    return any(map(_reduces_all, origins)) or any(_is_total(x, depth + 1) for x in operands)


def _reduces_all(node: Node) -> bool:
    has_no_axis = isinstance(node, Call) and len(node.args) == 1 and not node.keywords
    return has_no_axis and (node.qualname or "").rpartition(".")[2] in _REDUCTIONS
