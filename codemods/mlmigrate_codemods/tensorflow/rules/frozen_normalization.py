import ast
import re

from mlmigrate.api import (
    Attribute,
    Call,
    Match,
    Name,
    Node,
    Project,
    method_called_on,
    report,
    rule,
)
from mlmigrate_codemods.tensorflow.common.mentions import mentions
from mlmigrate_codemods.tensorflow.common.objects import (
    LAYERS,
    classes,
    keras_name,
    kinds,
    may_call_model,
)

_NORMALISING = re.compile(r"layers\.BatchNormalization|applications\.(\w+\.)?(?!VGG)[A-Z]\w+")
_TRAINING = ("fit", "fit_generator", "train_on_batch")
_ANY_PART = {"layers.Layer", "layers.BatchNormalization"}
_MAY_HOLD_ONE = {*_ANY_PART, "layers.TimeDistributed"}


@rule("tensorflow/frozen-normalization", on=".trainable", changed="2.0", silent=True)
def frozen_normalization(flag: Attribute) -> Match | None:
    """Report the freezing of layers among which there may be a `BatchNormalization`.

    A frozen one still normalised by each batch in training. Now it uses its moving statistics.
    """
    line, part = flag.statement, flag.receiver
    if not isinstance(line.ast, ast.Assign) or line.child("value").literal is not False:
        return None
    is_one_layer = all(name.startswith("layers.") for name in classes(part))
    if not kinds(part) & {*LAYERS} or (is_one_layer and not classes(part) & _ANY_PART):
        return None
    if part.origins() and all(_is_plain_stack(o) or _is_of_vgg(o) for o in part.origins()):
        return None
    source = next((n for n in flag.project.shared(_sources) if n.is_connected_to(flag)), None)
    if source is None:
        return None
    message = (
        "A frozen `BatchNormalization` uses its moving statistics in training now. For each "
        "batch's own, leave it trainable and keep its weights from the optimizer."
    )
    return report(flag, message, f"{source.where} uses `{source.text}`")


def _is_plain_stack(model: Node) -> bool:
    """Tell whether it is a `Sequential` whose layers are all in sight, and none normalises."""
    if not isinstance(model, Call) or not (keras_name(model) or "").endswith("Sequential"):
        return False
    calls = filter(None, map(method_called_on, model.uses()))
    layers = [layer for call in calls if call.method == "add" for layer in call.args]
    layers += [layer for given in model.args for layer in given.children("elts") or [given]]
    names = {keras_name(layer) or "" for layer in layers}
    are_layers = bool(names) and all(name.startswith("layers.") for name in names)
    return are_layers and not names & _MAY_HOLD_ONE


def _is_of_vgg(model: Node) -> bool:
    """Tell whether it is a VGG, which does not normalise, or a `Model` that is cut out of one."""
    name = keras_name(model) or ""
    if not (isinstance(model, Call) and name.endswith("Model")):
        return name.startswith("applications.") and "VGG" in name
    outputs = model.arg(1, "outputs")
    wholes = [part for part in outputs.walk() if isinstance(part, Name)] if outputs else []
    origins = [origin for whole in wholes for origin in whole.origins()]
    return bool(origins) and all("VGG" in (keras_name(origin) or "") for origin in origins)


def _sources(project: Project) -> list[Node]:
    """Return the places that make such a layer, if the project trains with Keras at all."""
    if not any(may_call_model(call) for name in _TRAINING for call in project.calls(name)):
        return []
    called = (mention.node for mention in project.shared(mentions).live if mention.call)
    return [node for node in called if _NORMALISING.fullmatch(keras_name(node) or "")]
