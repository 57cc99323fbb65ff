from mlmigrate.api import Call, Edit, Match, Node, fix, report, rule
from mlmigrate_codemods.tensorflow.common.objects import Kind, calls_method, may_call_model

_FIT = ("steps_per_epoch", "epochs", "verbose", "callbacks", "validation_data", "validation_steps")
_PARAMETERS = {"fit": _FIT, "evaluate": ("steps",), "predict": ("steps",)}
_SAMPLE_COUNTS = {
    "samples_per_epoch": "",
    "nb_val_samples": ", 'validation_data', 'validation_steps'",
    "val_samples": ", steps='steps'",
}
_IN_BATCHES = '''\
def {name}(batches, samples, data='x', steps='steps_per_epoch'):
    """Keras 1 counted samples. Give the batches, and how many of them hold that many."""
    if isinstance(batches, (tuple, list)):
        return dict([(data, batches)])
    size = getattr(batches, 'batch_size', None)
    if size is None:
        first = inputs = next(batches)
        while isinstance(inputs, (tuple, list, dict)):
            inputs = list(inputs.values() if isinstance(inputs, dict) else inputs)[0]
        size, batches = len(inputs), (batch for part in ([first], batches) for batch in part)
    return dict([(data, batches), (steps, math.ceil(samples / size))])'''


@rule(
    "tensorflow/generator-methods",
    on=[f".{name}_generator()" for name in _PARAMETERS],
    changed="2.1",
    errors=[
        "AttributeError: 'Sequential' object has no attribute 'fit_generator'",
        "TypeError: fit_generator() got an unexpected keyword argument 'samples_per_epoch'",
    ],
)
def generator_methods(call: Call) -> Match | None:
    """Call `fit`, `evaluate` and `predict` for their `_generator` forms.

    Positional arguments get their names, since the second one was the number of steps and is
    now `y`. The last two methods were quiet by default, and stay so. Keras 1's counts of samples,
    such as `samples_per_epoch`, are divided by the size of the first batch.

         import keras
         model = keras.Sequential()
        -model.fit_generator(batches, 100, epochs=2)
        +model.fit(batches, steps_per_epoch=100, epochs=2)
    """
    if not may_call_model(call):
        return None
    new = (call.method or "").removesuffix("_generator")
    message, names = f"`{call.method}` is now `{new}`.", _PARAMETERS[new]
    counted = [name for name in _SAMPLE_COUNTS if call.passes(None, name)]
    if not all(name in call.keywords and _counted_data(call, name) for name in counted):
        return report(call, f"{message} It counts batches, so divide the samples by their size.")
    is_starred = any(arg.text.startswith("*") for arg in call.args)
    is_hidden = call.passes(None, "generator") and "generator" not in call.keywords
    if is_starred or is_hidden or len(call.args) > len(names) + 1:
        return report(call, f"{message} Its parameters differ, so pass all but the first by name.")
    edits = [call.function.rename(new)]
    edits += [call.set_keyword(arg, name) for arg, name in zip(call.args[1:], names, strict=False)]
    edits += [edit for name in counted for edit in _count_batches(call, name)]
    if (generator := call.keywords.get("generator")) and not {*counted} - {"nb_val_samples"}:
        is_first = next(iter(call.keywords)) == "generator" and not call.unpacks
        edits.append(call.set_keyword(generator, None if is_first else "x"))
    if new != "fit" and not (call.unpacks or call.passes(None, "verbose")):
        edits.append(call.add_argument("verbose", "0"))
    if counted:
        doubt = "Keras 1 counted samples here, but Keras 2 took the number for a count of batches"
        return fix(call, f"{message} It counts batches.", *edits, safe=False, evidence=doubt)
    return fix(call, message, *edits, safe=calls_method(call, Kind.MODEL))


def _counted_data(call: Call, count: str) -> Node | None:
    if count == "nb_val_samples":
        return call.keywords.get("validation_data")
    return call.arg(0, "generator") if len(call.args) < 2 else None


def _count_batches(call: Call, count: str) -> list[Edit]:
    """The size of a batch shows only in the first one, which the helper has to put back."""
    data, samples = _counted_data(call, count), call.keywords[count]
    assert data
    template = "{helper}({data}, {samples}" + _SAMPLE_COUNTS[count] + ")"
    helper = call.helper("in_batches", _IN_BATCHES)
    unpacked = call.add_argument("**", template, helper=helper, data=data, samples=samples)
    return [data.delete(), samples.delete(), unpacked]
