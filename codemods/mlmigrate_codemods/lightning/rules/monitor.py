from dataclasses import replace

from mlmigrate.api import Arguments, Call, Match, rule

_CHECKPOINT = "pytorch_lightning.callbacks.ModelCheckpoint"
_STOPPING = "pytorch_lightning.callbacks.EarlyStopping"


@rule(
    "lightning/monitor",
    on=[f"{_CHECKPOINT}()", f"{_STOPPING}()"],
    changed="1.3",
    errors=["MisconfigurationException: `mode` can be ... auto"],
)
def monitor(call: Call) -> Match | None:
    """Write out the metric and the direction that a callback used to guess.

    `mode="auto"` was the default, and maximised a metric with `acc` in its name. Today's default
    would keep the worst model.

         from pytorch_lightning.callbacks import EarlyStopping
        -stopping = EarlyStopping("val_acc")
        +stopping = EarlyStopping("val_acc", mode="max")
    """
    versions = call.project.ranges["lightning"]
    is_stopping = call.qualname == _STOPPING
    old = "monitor min_delta patience verbose mode" if is_stopping else "filepath"
    arguments = Arguments(call, old)
    metric, mode = arguments.get("monitor"), arguments.get("mode")
    if call.unpacks or (len(call.args) > 1 and not is_stopping):
        return None
    if not metric and (is_stopping or versions.starts_before("0.10")):
        arguments.add("monitor", "'val_loss'")
    name = metric.value.constant if metric else "val_loss"
    is_automatic = mode.literal == "auto" if mode else _may_be_maximised(name)
    if not is_automatic or not (mode or versions.starts_before("1.3")):
        return arguments.match()
    if isinstance(name, str):
        direction = call.code("'max'" if _may_be_maximised(name) else "'min'")
    elif metric and metric.is_pure:
        direction = call.code("'max' if 'acc' in str({metric}) else 'min'", metric=metric)
    else:
        arguments.report("`mode` is no longer guessed from the metric's name. Pass it.")
        return arguments.match()
    if is_stopping and versions.starts_before("1.1") and name != "acc" and _may_be_maximised(name):
        arguments.doubt("`EarlyStopping` of 1.0 minimised every metric but one called just `acc`")
    arguments.say("`mode` is no longer guessed from the metric's name.")
    if mode:
        arguments.edit(mode.replace("{direction}", direction=direction))
        return arguments.match()
    arguments.edit(call.add_argument("mode", "{direction}", direction=direction))
    match = arguments.match()
    return replace(match, impact="numbers") if match and metric else match  # it runs, and minimises


def _may_be_maximised(name: object) -> bool:
    if isinstance(name, str):
        return "acc" in name or name.startswith("fmeasure")
    return name is not None
