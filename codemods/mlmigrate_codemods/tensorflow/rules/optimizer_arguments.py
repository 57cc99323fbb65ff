import ast
from dataclasses import replace

from mlmigrate.api import Arguments, Call, Edit, Imported, Match, report, rule
from mlmigrate_codemods.tensorflow.common.choice import choice, is_native, why
from mlmigrate_codemods.tensorflow.common.objects import (
    keras_calls,
    optimizer_class,
    uses_tensorflow,
)
from mlmigrate_codemods.tensorflow.common.releases import NEW_OPTIMIZERS, versions


@rule(
    "tensorflow/optimizer-arguments",
    on=ast.Call,
    only_at=keras_calls,
    changed=NEW_OPTIMIZERS,
    errors=[
        "ValueError: Argument(s) not recognized: {'lr': 0.5}",
        "ValueError: Argument `learning_rate` should be float",
        "ValueError: decay is deprecated in the new Keras optimizer",
    ],
)
def optimizer_arguments(call: Call) -> Match | None:
    """Pass an optimizer `learning_rate` for `lr`, which Keras 3 refuses and tf_keras ignores.

    On Keras 3 a whole number becomes a float, and `epsilon=None` and `decay=0` go. Any other
    `decay` moves the project to tf_keras. From 2.11 to 2.15 `lr` had no effect, so for such a
    range it is reported.

         import keras
        -optimizer = keras.optimizers.Adam(lr=0.01)
        +optimizer = keras.optimizers.Adam(learning_rate=0.01)
    """
    if not (uses_tensorflow(call) and optimizer_class(call)):
        return None
    arguments = Arguments(call, is_alike=optimizer_class)
    lr, decay = arguments.get("lr"), arguments.get("decay")
    is_legacy = any(".legacy." in fact.name for fact in call.function.value.of(Imported))
    if lr and not is_legacy and not versions(call).starts_before(NEW_OPTIMIZERS):
        advice = "Write `learning_rate` to use it, or remove it to keep the default that was used."
        return report(call, f"`lr` has been ignored since 2.11, and Keras 3 refuses it. {advice}")
    if decay and decay.literal != 0 and not is_legacy and _keeps_new_class(call):
        advice = "Use `InverseTimeDecay(rate, 1, decay)` as the rate, or `optimizers.legacy`."
        return report(call, f"This optimizer has no `decay` now. {advice}")
    arguments.rename("lr", "learning_rate")
    if is_native(call) and (edits := _for_keras_3(call)):
        arguments.edit(*edits)
        arguments.say("Keras 3 no longer takes this value.")
    match = arguments.match()
    return match and replace(match, evidence=why(call))


def _keeps_new_class(call: Call) -> bool:
    chosen = call.project.shared(choice)
    return chosen.package is None or not versions(call).starts_before(NEW_OPTIMIZERS)


def _for_keras_3(call: Call) -> list[Edit]:
    idle = {"epsilon": None, "decay": 0}
    given = call.keywords
    edits = [
        given[name].delete() for name in idle if name in given and given[name].literal == idle[name]
    ]
    rate = call.arg(0, "lr", "learning_rate")
    if rate and type(rate.literal) is int:
        edits.append(rate.replace(f"{rate.literal}.0"))
    return edits
