import ast
import re

from mlmigrate.api import Call, Edit, Match, Node, Subscript, fix, has_crashed, rule
from mlmigrate_codemods.torch.common.crashes import arguments_of
from mlmigrate_codemods.torch.model.model import TENSOR_CLASS

_WANTS_INT = ("should be of type int, got", "should be a positive integer")
_WANTS_BOOL = re.compile(r"(\w+) should be of type bool|argument '(\w+)'.* must be bool, not int")
_WANTS_LIST = "must be tuple of Tensors, not"
_NUMPY_BOOL = "'numpy.bool' object cannot be interpreted as an integer"
_NUMPY_SCALAR = "can't assign a numpy."
_SEQUENCES = ("builtins.list", "builtins.tuple", "torch.Tensor", "builtins.NoneType")


@rule(
    "torch/argument-type",
    on=[ast.Call, ast.Assign],
    only_if=has_crashed,
    symptoms=[
        "TypeError: input_size should be of type int, got: int64",
        f"TypeError: cat(): argument 'tensors' (position 1) {_WANTS_LIST}",
        f"TypeError: {_NUMPY_BOOL}",
        f"TypeError: {_NUMPY_SCALAR}float32 to a torch.FloatTensor",
    ],
)
def argument_type(node: Node) -> Match | None:
    """Convert an argument whose type torch used to accept, where `migrate run` has seen it refused.

    That is a NumPy integer as a size, an integer as a flag, a NumPy scalar as an element, NumPy's
    bools in an integer tensor, and another sequence than a list or tuple for `cat` or `stack`.
    """
    edits = _conversions(node) if isinstance(node, Call) else _stored_scalar(node)
    return fix(node, "torch checks this type now.", *edits, safe=False) if edits else None


def _conversions(call: Call) -> list[Edit]:
    name = call.qualname or ""
    if not (name.startswith("torch.") and call.errors):
        return []
    if call.has_failed_with(*_WANTS_INT):
        sizes = [x for x in arguments_of(call) if any(s.is_a("numpy.integer") for s in x.seen)]
        return [size.replace("int({x})", x=size) for size in sizes]
    if call.has_failed_with(_WANTS_LIST) and name in ("torch.cat", "torch.stack"):
        return [each.as_list() for each in call.args[:1] if _is_other_sequence(each)]
    is_constructor = name == "torch.tensor" or TENSOR_CLASS.fullmatch(name)
    if call.has_failed_with(_NUMPY_BOOL) and is_constructor:
        return [x.replace("numpy.array({x}).tolist()", x=x) for x in call.args[:1]]
    wanted = {a or b for a, b in _WANTS_BOOL.findall("\n".join(call.errors))}
    flags = [x for key, x in call.keywords.items() if {key, key.removesuffix("ing")} & wanted]
    return [
        x.replace("bool({x})", x=x) for x in flags if any(s.is_a("builtins.int") for s in x.seen)
    ]


def _is_other_sequence(node: Node) -> bool:
    if isinstance(node.ast, ast.GeneratorExp):
        return True
    return any(not seen.is_a(*_SEQUENCES, "numpy.ndarray") for seen in node.seen)


def _stored_scalar(assignment: Node) -> list[Edit]:
    target, value = assignment.children("targets")[0], assignment.child("value")
    if not (isinstance(target, Subscript) and assignment.has_failed_with(_NUMPY_SCALAR)):
        return []
    is_scalar = value.seen and all(seen.is_a("numpy.generic") for seen in value.seen)
    return [value.replace("{x}.item()", x=value)] if is_scalar else []
