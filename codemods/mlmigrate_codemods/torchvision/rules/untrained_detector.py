from mlmigrate.api import Call, Match, Node, fix, report, rule
from mlmigrate_codemods.torchvision.common.weights import BUILDERS, MODELS

_DETECTION = f"{MODELS}.detection."
_SSDLITE = f"{_DETECTION}ssdlite320_mobilenet_v3_large"
_WERE_FROZEN = [name for name in BUILDERS if name.startswith(_DETECTION) and name.endswith("_fpn")]


@rule(
    "torchvision/untrained-detector",
    on=[f"{name}()" for name in (_SSDLITE, *_WERE_FROZEN)],
    changed="0.13",
    silent=True,
)
def untrained_detector(call: Call) -> Match | None:
    """Keep the backbone that a detector without pretrained weights used to get.

    SSDlite now loads ImageNet weights by default, which also widens its last layers. The FPN
    detectors now get `nn.BatchNorm2d` instead of `FrozenBatchNorm2d` if they load no weights at
    all. No argument undoes that, so it is reported.

         from torchvision.models.detection import ssdlite320_mobilenet_v3_large
        -net = ssdlite320_mobilenet_v3_large(num_classes=3)
        +net = ssdlite320_mobilenet_v3_large(num_classes=3, weights_backbone=None)
    """
    if call.passes(None, "weights", "weights_backbone") or _is_true(call.arg(0, "pretrained")):
        return None
    position = BUILDERS[call.qualname or ""].parameters.index("weights_backbone")
    backbone = call.arg(position, "pretrained_backbone")
    if call.qualname != _SSDLITE:
        if backbone is None or _is_true(backbone):
            return None
        return report(
            call,
            "With no weights to load, the backbone has `nn.BatchNorm2d` now, and it had "
            "`FrozenBatchNorm2d`. If you train this model, swap them or keep them in eval mode.",
        )
    message = "SSDlite's backbone is pretrained, and wider, by default now."
    if backbone:
        return None
    if call.unpacks:
        return report(call, f"{message} Pass `weights_backbone=None`.")
    return fix(call, message, call.add_argument("weights_backbone", "None"), safe=True)


def _is_true(flag: Node | None) -> bool:
    return flag is not None and flag.value.constant is True
