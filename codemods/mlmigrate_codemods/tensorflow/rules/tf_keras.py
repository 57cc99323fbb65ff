import ast

from mlmigrate.api import Match, Node, Project, fix, report, rule
from mlmigrate_codemods.tensorflow.common.choice import choice, predates_keras_3
from mlmigrate_codemods.tensorflow.common.keras_names import TF_KERAS
from mlmigrate_codemods.tensorflow.common.mentions import anchor, mentions
from mlmigrate_codemods.tensorflow.common.objects import uses_tensorflow
from mlmigrate_codemods.tensorflow.common.obstacles import obstacles
from mlmigrate_codemods.tensorflow.common.releases import KERAS_3
from mlmigrate_codemods.tensorflow.common.respelling import move_to_tf_keras

_MESSAGE = (
    "This project needs Keras 2, so all of it moves to `tf_keras`. Install `tf-keras`, "
    "in the same minor version as TensorFlow."
)


def _places_in(module: Node) -> list[Node]:
    if not uses_tensorflow(module):
        return []
    project = module.project
    is_moved = project.shared(choice).package == TF_KERAS
    places = [project.shared(_anchor)] if is_moved else list(project.shared(_reasons))
    return [node for node in places if node and node.path == module.path]


@rule(
    "tensorflow/tf-keras",
    on=[ast.alias, ast.Name, ast.Attribute, ast.Call, ast.FunctionDef],
    only_at=_places_in,
    changed=KERAS_3,
    silent=True,
    impact="crash",
    clue=r"convert_to_tensor\(self\._loss_scale\)",
    errors=[
        "ValueError: A KerasTensor cannot be used as input to a TensorFlow function",
        "ValueError: The filename must end in `.weights.h5`",
        "ValueError: Invalid filepath extension for saving",
        "ValueError: File format not supported",
        "AttributeError: `dense` is not available with Keras 3",
        "AttributeError: '...Optimizer' object has no attribute 'minimize'",
        "TypeError: Failed to convert ...LossScale (since 2.6)",
        "ValueError: Attempt to convert a value ...LossScale (since 2.6)",
    ],
    symptoms=[
        "TypeError: Failed to convert object of type",
        "TypeError: Expected ..., got ...",
        "TypeError: __init__() got an unexpected keyword argument 'period'",
    ],
)
def tf_keras(node: Node) -> Match | None:
    """Move a project that Keras 3 cannot run as it is to `tf_keras`, which is Keras 2.

    One change covers the whole project, since each Keras refuses the objects of the other, and
    its evidence gives the reasons. Optimizers from before 2.11 become the `legacy` ones, which
    take the same steps and still read `decay`. Private names go to `tf_keras.src`. In a project
    that has gone to Keras 3 already, each reason is reported instead. Since 2.6,
    `tensorflow.python.keras` is a stale third copy, whose objects both refuse.

        -from tensorflow.python.keras.mixed_precision.loss_scale_optimizer import LossScaleOptimizer
        +from tf_keras.mixed_precision import LossScaleOptimizer
         class OwnLossScale(LossScaleOptimizer):
             pass

        -from tensorflow.keras.models import load_model
        +from tf_keras.models import load_model
         model = load_model('saved_model/1')
    """
    if not uses_tensorflow(node):
        return None
    chosen = node.project.shared(choice)
    if chosen.package != TF_KERAS:
        reason = node.project.shared(_reasons).get(node)
        message = f"Port this by hand: {reason}. It works with `tensorflow<2.16`."
        return report(node, message, chosen.why) if reason else None
    if node != node.project.shared(_anchor):
        return None
    edits = node.project.shared(move_to_tf_keras)
    if not edits:
        return None
    return fix(
        node.statement,  # so that the name itself can still be reported as gone
        _MESSAGE,
        *edits,
        safe=False,
        evidence=chosen.why,
        fits_any_source=node.project.shared(predates_keras_3),
    )


def _reasons(project: Project) -> dict[Node, str]:
    return dict(project.shared(obstacles))


def _anchor(project: Project) -> Node | None:
    names = (mention.node for mention in project.shared(mentions).live if mention.keras)
    return anchor([*project.shared(_reasons), *names])
