from mlmigrate.api import Call, Match, Primitive, fix, report, rule
from mlmigrate_codemods.torchvision.common.weights import MODELS, URL_TABLES, weights_if

_NAMES = [f"{MODELS}.resnet._resnet", f"{MODELS}.vgg._vgg"]
_MESSAGE = "This private builder takes no `arch` now, and weights in the place of `pretrained`."


@rule(
    "torchvision/private-builder",
    on=[f"{name}()" for name in _NAMES],
    changed="0.13",
    errors=["TypeError: _resnet() takes 4 positional arguments but 5 were given"],
)
def private_builder(call: Call) -> Match | None:
    """Call `_resnet` and `_vgg` with weights, and without the model's name.

    Where the name varies, or is not one of torchvision's and weights may be wanted, it is reported.

     from torchvision import models
     from torchvision.models.resnet import BasicBlock, _resnet
    -net = _resnet('resnet18', BasicBlock, [2, 2, 2, 2], True, False)
    +net = _resnet(BasicBlock, [2, 2, 2, 2], models.ResNet18_Weights.IMAGENET1K_V1, False)
    """
    if len(call.args) < 5 and not call.passes(None, "arch", "pretrained"):
        return None
    arch, flag = call.arg(0, "arch"), call.arg(3, "pretrained")
    if arch is None or flag is None or not arch.is_pure:
        return report(call, _MESSAGE)
    urls = URL_TABLES[f"{(call.qualname or '').rpartition('.')[0]}.model_urls"]
    weights = urls.get(str(arch.value.constant)) if arch.value.only(Primitive) else None
    if weights is None and (flag.literal is ... or flag.literal):
        return report(call, _MESSAGE, f"`{arch.text}` does not always name one of its models")
    choice = weights_if(flag, call.code(weights or "None"))
    edits = [arch.delete(), flag.replace("{choice}", choice=choice)]
    if "pretrained" in call.keywords:
        edits.append(call.set_keyword(flag, "weights"))
    return fix(call, _MESSAGE, *edits, safe=True)
