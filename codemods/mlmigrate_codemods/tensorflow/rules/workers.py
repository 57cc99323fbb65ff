from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.tensorflow.common.choice import is_native, why
from mlmigrate_codemods.tensorflow.common.objects import may_call_model
from mlmigrate_codemods.tensorflow.releases import KERAS_3

_METHODS = [f"{name}{end}" for name in ("fit", "evaluate", "predict") for end in ("", "_generator")]
_KEYWORDS = {
    "workers": "nb_worker",
    "use_multiprocessing": "pickle_safe",
    "max_queue_size": "max_q_size",
}
_RENAMED = {old: new for new, old in _KEYWORDS.items()}
_MESSAGE = "Keras 3 has no workers here; a `keras.utils.PyDataset` takes them itself."


@rule(
    "tensorflow/workers",
    on=[f".{name}()" for name in _METHODS],
    changed=KERAS_3,
    errors=["TypeError: TensorFlowTrainer.fit() got an unexpected keyword argument 'workers'"],
)
def workers(call: Call) -> Match | None:
    """Drop `workers`, `use_multiprocessing` and `max_queue_size` on Keras 3.

    The batches are the same, but one thread makes them. On tf_keras they stay, and their names
    from Keras 1, such as `max_q_size`, are updated.

         import keras
         model = keras.Sequential()
        -model.fit(batches, workers=4)
        +model.fit(batches)
    """
    if not (call.passes(None, *_KEYWORDS, *_RENAMED) and may_call_model(call)):
        return None
    if not is_native(call):
        old = {name: value for name, value in call.keywords.items() if name in _RENAMED}
        edits = [call.set_keyword(value, _RENAMED[name]) for name, value in old.items()]
        return fix(call, "This keyword is from Keras 1.", *edits, safe=True) if edits else None
    given = [value for name, value in call.keywords.items() if name in _KEYWORDS | _RENAMED]
    if not given:
        return report(call, _MESSAGE, "they come in a `**` dict")
    is_idle = all(value.literal in (0, 1) for value in given)
    return fix(
        call, _MESSAGE, *(value.delete() for value in given), safe=is_idle, evidence=why(call)
    )
