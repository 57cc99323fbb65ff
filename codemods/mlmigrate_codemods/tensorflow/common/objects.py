"""Which kind of Keras object an expression holds."""

import ast
from enum import Enum

from mlmigrate.api import Attribute, Call, Function, Imported, Instance, Node, Object, Unknown
from mlmigrate_codemods.tensorflow.common.keras_names import OPTIMIZERS, public_name

LIBRARIES = ("tensorflow", "keras", "tf_keras")
_COMMON_METHODS = ("compile", "fit", "evaluate", "predict")

SYMBOLIC = Object("keras:symbolic tensor")
"""This is what flows from an `Input` while a functional model is put together."""
WEIGHT = Object("keras:weight")


class Kind(Enum):
    MODEL = "Model"
    LAYER = "layers.Layer"
    OPTIMIZER = "optimizers.Optimizer"
    METRIC = "metrics.Metric"
    CALLBACK = "callbacks.Callback"


LAYERS = (Kind.LAYER, Kind.MODEL)
_BY_PACKAGE = {kind.value.partition(".")[0]: kind for kind in Kind}


def kind_of(cls: str) -> Kind | None:
    package, _, last = (public_name(cls) or "").rpartition(".")
    if last in ("Model", "Sequential"):
        return Kind.MODEL
    if last == "LossScaleOptimizer":
        return Kind.OPTIMIZER
    is_class = last[:1].isupper() and last not in ("Input", "InputSpec")
    return _BY_PACKAGE.get(package.removesuffix(".legacy")) if is_class else None


def classes(node: Node) -> set[str]:
    """The public names of the Keras classes that it may be an instance of, or extend."""
    names = [fact.type for fact in node.value.of(Object)] + node.library_bases
    return {public for name in names if (public := public_name(name))}


def kinds(node: Node) -> set[Kind]:
    return {kind for name in classes(node) if (kind := kind_of(f"keras.{name}"))}


def keras_name(node: Node) -> str | None:
    """The public name of what is mentioned or called, also if it is imported in several ways."""
    facts = (node.function if isinstance(node, Call) else node).value.only(Imported)
    names = {public_name(fact.name) for fact in facts}
    return names.pop() if len(names) == 1 else None


def optimizer_class(call: Call) -> str | None:
    """Return a name such as `Adam`. It is `Optimizer` for a call that may make one of several."""
    names = {public_name(fact.name) or "" for fact in call.function.value.only(Imported)}
    found = {name.rpartition(".")[2] for name in names}
    if not found or not found <= OPTIMIZERS:
        return None
    return found.pop() if len(found) == 1 else "Optimizer"


def uses_tensorflow(node: Node) -> bool:
    return node.imports(*LIBRARIES)


def keras_calls(module: Node) -> list[Node]:
    """Return a file's calls of Keras's names, and of `compile`, `fit` and `as_list`."""
    calls = module.all_in_file(ast.Call) if uses_tensorflow(module) else ()
    return [call for call in calls if _is_of_keras(call)]


def _is_of_keras(call: Node) -> bool:
    if getattr(call.ast.func, "attr", "") in ("compile", "fit", "fit_generator", "as_list"):
        return True
    return any(public_name(fact.name) for fact in call.child("func").value.of(Imported))


def is_instance(node: Node, *wanted: Kind) -> bool:
    is_object = any(isinstance(fact, Object | Instance) for fact in node.value)
    return is_object and bool(kinds(node) & {*wanted})


def is_inherited(member: Attribute, *wanted: Kind) -> bool:
    """Tell whether it is a member of such an object, and not one that the project defines."""
    owner = member.receiver
    return is_instance(owner, *wanted) and not owner.members(member.name)


def calls_method(call: Call, *wanted: Kind) -> bool:
    return isinstance(call.function, Attribute) and is_inherited(call.function, *wanted)


def may_call_model(call: Call) -> bool:
    """Also for an object that cannot be traced, in a program that uses Keras."""
    if calls_method(call, Kind.MODEL):
        return True
    if call.receiver is None or call.receiver.value.known or not uses_tensorflow(call):
        return False
    makers = {fact.library for fact in call.receiver.value.of(Unknown)}
    is_foreign = call.method in _COMMON_METHODS and not makers <= {None, *LIBRARIES}
    return not is_foreign and not call.callees


def method_around(node: Node, *wanted: Kind) -> Function | None:
    """The method of such a subclass in which a node stands."""
    for outer in node.ancestors:
        is_method = isinstance(outer, Function) and isinstance(outer.parent.ast, ast.ClassDef)
        if isinstance(outer, Function) and is_method and outer.parameters:
            return outer if kinds(outer.parameters[0]) & {*wanted} else None
    return None


def is_build_shape(node: Node) -> bool:
    """Tell whether it is the shape that Keras hands to a layer, or a part of it."""
    while isinstance(node.ast, ast.Subscript):
        node = node.child("value")
    method = method_around(node, *LAYERS)
    if method is None or method.name not in ("build", "compute_output_shape"):
        return False
    return node.definition in method.parameters[1:2]
