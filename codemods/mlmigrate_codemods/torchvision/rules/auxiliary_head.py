import ast

from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.torchvision.common.weights import BUILDERS, MODELS

_INCEPTION = f"{MODELS}.inception_v3"
_SWITCHES = {
    **dict.fromkeys([_INCEPTION, f"{MODELS}.googlenet"], "aux_logits"),
    **{name: "aux_loss" for name, builder in BUILDERS.items() if "aux_loss" in builder.parameters},
}
_REMOVAL = "{model}.aux_logits = False\n{model}.AuxLogits = None"


@rule(
    "torchvision/auxiliary-head",
    on=[f"{name}()" for name in _SWITCHES],
    changed="0.13",
    errors=["ValueError: The parameter 'aux_logits' expected value True but got False instead."],
)
def auxiliary_head(call: Call) -> Match | None:
    """Stop passing `aux_logits=False` or `aux_loss=False` together with weights, which now raises.

    Inception used to drop the head after loading, so that is written out. A pretrained GoogLeNet
    drops it anyway, and the segmentation models always kept theirs.

         from torchvision import models
        -net = models.inception_v3(weights='IMAGENET1K_V1', aux_logits=False)
        +net = models.inception_v3(weights='IMAGENET1K_V1')
        +net.aux_logits = False
        +net.AuxLogits = None
    """
    name = _SWITCHES[call.qualname or ""]
    switch, weights = call.keywords.get(name), call.arg(0, "pretrained", "weights")
    if not (switch and weights and switch.value.constant is False and weights.value.constant):
        return None
    message = f"`{name}=False` is refused now when weights are loaded."
    if call.qualname != _INCEPTION:
        if weights.value.constant is ... and not weights.qualname:
            return report(call, f"{message} Pass it only when there are none.")
        return fix(call, message, switch.delete(), safe=True)
    targets = call.parent.children("targets") if isinstance(call.parent.ast, ast.Assign) else []
    if not (targets and targets[0].is_pure):
        advice = "Drop it, then set the model's `aux_logits` to False and `AuxLogits` to None."
        return report(call, f"{message} {advice}")
    removal = call.insert_after(_REMOVAL, model=targets[0])
    return fix(call, message, switch.delete(), removal, safe=True)
