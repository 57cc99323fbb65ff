"""Optimizers that `compile` is given by name."""

from mlmigrate.api import Call, Node
from mlmigrate_codemods.tensorflow.common.keras_names import OPTIMIZERS
from mlmigrate_codemods.tensorflow.common.objects import may_call_model

REWORKED = ("RMSprop", "Nadam")
"""Since 2.11 one has its epsilon under the root, and the other a faster momentum schedule."""


def named_optimizer(call: Call) -> tuple[Node, str] | None:
    """The argument and `Adam` for `model.compile('adam')`."""
    given = call.arg(0, "optimizer") if call.method == "compile" else None
    if given is None or not may_call_model(call):
        return None
    name = str(given.value.constant).lower()
    return next(((given, cls) for cls in OPTIMIZERS if cls.lower() == name), None)
