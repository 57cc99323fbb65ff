"""What TensorFlow itself still has of `contrib.layers`."""

import ast

from mlmigrate.api import Call, Edit, Project
from mlmigrate_codemods.tensorflow.common.majors import CONTRIB_LAYERS, short_name
from mlmigrate_codemods.tensorflow.common.mentions import Mention
from mlmigrate_codemods.tensorflow.common.v1_fixes import v1_name

_PENALTIES = {
    "l1_regularizer": "tensorflow.reduce_sum(tensorflow.abs(weights))",
    "l2_regularizer": "tensorflow.nn.l2_loss(weights)",
}
_REGULARIZER = '''\
def {name}(scale):
    """tf.contrib's regularizer, as a function of the weights."""
    return lambda weights: scale * PENALTY'''
_KEYWORDS = {
    "inputs": "inputs",
    "num_outputs": "units",
    "activation_fn": "activation",
    "weights_initializer": "kernel_initializer",
    "weights_regularizer": "kernel_regularizer",
    "biases_initializer": "bias_initializer",
    "biases_regularizer": "bias_regularizer",
    "reuse": "reuse",
    "trainable": "trainable",
    "scope": "name",
}
_MODES = ("FAN_IN", "FAN_OUT", "FAN_AVG")


def own_replacement(mention: Mention) -> list[Edit]:
    """The edits that make a call of `contrib.layers` one of `compat.v1`, if it has an equal."""
    package, _, name = short_name(mention.path).rpartition(".")
    call = mention.call
    if call is None or package != "contrib.layers" or call.unpacks:
        return []
    if name in _PENALTIES:
        return _regularizer(call, name)
    if name.startswith("xavier_initializer"):
        return _xavier(call)
    if name == "variance_scaling_initializer":
        return _variance_scaling(call)
    return _layer(call, CONTRIB_LAYERS.get(f"{package}.{name}"))


def _regularizer(call: Call, name: str) -> list[Edit]:
    if len(call.args) + len(call.keywords) != 1:
        return []
    helper = call.helper(name, _REGULARIZER.replace("PENALTY", _PENALTIES[name]))
    return [call.function.replace("{helper}", helper=helper)]


def _xavier(call: Call) -> list[Edit]:
    uniform = call.arg(0, "uniform")
    if uniform and not isinstance(uniform.literal, bool):
        return []
    kind = "uniform" if uniform is None or uniform.literal else "normal"
    new = call.function.replace(v1_name(call, f"glorot_{kind}_initializer"))
    return [new, uniform.delete()] if uniform else [new]


def _variance_scaling(call: Call) -> list[Edit]:
    factor, mode, uniform = call.arg(0, "factor"), call.arg(1, "mode"), call.arg(2, "uniform")
    if len(call.args) > 1 or (mode and mode.literal not in _MODES):
        return []
    if uniform and not isinstance(uniform.literal, bool):
        return []
    edits = [call.function.replace(v1_name(call, "variance_scaling_initializer"))]
    edits += [call.set_keyword(factor, "scale") if factor else call.add_argument("scale", "2.0")]
    edits += [mode.replace(repr(str(mode.literal).lower()))] if mode else []
    edits += [uniform.delete()] if uniform else []
    is_uniform = uniform is not None and uniform.literal
    return [*edits, call.add_argument("distribution", "'uniform'")] if is_uniform else edits


def _layer(call: Call, new: str | None) -> list[Edit]:
    is_known = call.keywords.keys() <= _KEYWORDS.keys() and len(call.args) <= (
        3 if new == "dense" else 1
    )
    if new is None or not is_known or call.project.shared(_has_argument_scopes):
        return []
    edits = [call.function.replace(v1_name(call, f"layers.{new}"))]
    for old, value in call.keywords.items():
        if old == "biases_initializer" and value.literal is None:
            edits += [call.set_keyword(value, "use_bias"), value.replace("False")]
        elif old != _KEYWORDS[old]:
            edits.append(call.set_keyword(value, _KEYWORDS[old]))
    if new == "dense" and not call.arg(2, "activation_fn"):
        edits.append(call.add_argument("activation", "tensorflow.nn.relu"))
    is_default = new == "dense" and "weights_initializer" not in call.keywords
    if is_default and call.project.shared(_scopes_set_initializers):  # which `dense` would take
        glorot = v1_name(call, "glorot_uniform_initializer")
        edits.append(call.add_argument("kernel_initializer", f"{glorot}()"))
    return edits


def _has_argument_scopes(project: Project) -> bool:
    names = (node for node in project.mentioning("arg_scope") if isinstance(node.ast, ast.Call))
    return any((call.qualname or "").endswith(".arg_scope") for call in names)


def _scopes_set_initializers(project: Project) -> bool:
    scopes = (
        node for node in project.mentioning("variable_scope", ast.Call) if isinstance(node, Call)
    )
    return any(
        (scope.qualname or "").endswith(".variable_scope") and scope.passes(3, "initializer")
        for scope in scopes
    )
