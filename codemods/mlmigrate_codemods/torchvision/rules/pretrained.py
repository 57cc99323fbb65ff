import ast

from mlmigrate.api import (
    Attribute,
    Call,
    Code,
    Edit,
    Imported,
    Match,
    Node,
    Primitive,
    Project,
    Subscript,
    fix,
    report,
    rule,
)
from mlmigrate_codemods.torchvision.common.releases import versions
from mlmigrate_codemods.torchvision.common.weights import (
    BUILDERS,
    FAMILIES,
    MODELS,
    Builder,
    weights_if,
)

_FLAGS = {"weights": "pretrained", "weights_backbone": "pretrained_backbone"}
_KEYPOINTS = f"{MODELS}.detection.keypointrcnn_resnet50_fpn"
_LAYERS = ("norm_layer", "trainable_layers", "returned_layers", "extra_blocks")
_BUILDERS = BUILDERS | {
    f"{MODELS}.detection.backbone_utils.{name}": Builder(
        "IMAGENET1K_V1", "", "", ("backbone_name", "weights", *more, *_LAYERS)
    )
    for name, more in {"resnet_fpn_backbone": (), "mobilenet_backbone": ("fpn",)}.items()
}
_MESSAGE = "`pretrained` gave way to `weights`, which names what to load."
_BY_HAND = f"{_MESSAGE} Pass the weights that it loaded, as a rule the V1 ones and not `DEFAULT`."


@rule(
    "torchvision/pretrained",
    on=ast.Call,
    only_if=lambda module: module.imports("torchvision"),
    changed="0.13",
    impact="warning",
    errors=[
        "UserWarning: The parameter 'pretrained' is deprecated since 0.13",
        "UserWarning: Arguments other than a weight enum or `None` for 'weights' are deprecated",
    ],
)
def pretrained(call: Call) -> Match | None:
    """Name the weights that `pretrained` and `pretrained_backbone` loaded.

    They are never `DEFAULT`, which means newer weights for ResNet-50 and many others. A variable
    becomes `'IMAGENET1K_V1' if variable else None`, and positional arguments get their names.
    `models.__dict__[arch]` and `getattr(models, arch)` are covered, unless the project puts
    models of its own there.

         from torchvision import models
        -net = models.resnet50(pretrained=True)
        +net = models.resnet50(weights='IMAGENET1K_V1')
    """
    if not (call.ast.args or call.ast.keywords) or not call.imports("torchvision"):
        return None
    names, is_all = _builders_called(call)
    if not names:
        return None
    builders = [_BUILDERS[name] for name in names]
    positional = dict(zip(_shared_parameters(builders), call.args, strict=False))
    flags = {
        new: flag
        for new, old in _FLAGS.items()
        if (flag := call.keywords.get(old) or positional.get(new))
        and (old in call.keywords or not _may_be_weights(flag))
    }
    if not flags:
        is_hidden = call.passes(None, *_FLAGS.values())
        return report(call, _BY_HAND, "it comes in a `**` dict") if is_hidden else None
    if not is_all:
        return report(call, _BY_HAND, f"`{call.function.text}` is not always torchvision's")
    is_starred = any(isinstance(arg.ast, ast.Starred) for arg in call.args)
    if is_starred or len(positional) < len(call.args) or flags.keys() & call.keywords.keys():
        return report(call, _BY_HAND)

    edits: list[Edit] = []
    for new, flag in flags.items():
        weights = _loaded(call, new, flag, names, positional)
        if weights is None:
            return report(call, _BY_HAND, "which weights those were depends on the model")
        edits += [flag.replace("{weights}", weights=weights_if(flag, weights))]
    edits += [call.set_keyword(arg, name) for name, arg in (positional | flags).items()]
    is_sure = call.qualname in _BUILDERS and _KEYPOINTS not in names
    is_sure &= all(
        flag in call.keywords.values() or flag.value.is_certain for flag in flags.values()
    )
    return fix(call, _MESSAGE, *edits, safe=is_sure)


def _shared_parameters(builders: list[Builder]) -> list[str]:
    columns = zip(*(builder.parameters for builder in builders), strict=False)
    shared: list[str] = []
    for column in columns:
        if len(set(column)) > 1:
            break
        shared.append(column[0])
    return shared


def _may_be_weights(argument: Node) -> bool:
    """Ported code may pass weights by position too."""
    if argument.value.of(Imported) or isinstance(argument.ast, ast.Starred):
        return True
    types = {fact.type for fact in argument.value.of(Primitive)}
    if str in types:
        return not str(argument.value.constant).islower()
    if bool in types or argument.value.constant in (0, 1):
        return False
    return "pretrain" not in argument.text.lower() or not versions(argument).starts_before("0.13")


def _loaded(
    call: Call, parameter: str, flag: Node, names: list[str], positional: dict[str, Node]
) -> Code | None:
    """The name of the weights that a true flag loaded, if all the builders agree on it."""

    def spelt(column: str) -> Code | None:
        choices = {getattr(_BUILDERS[name], column) for name in names} - {""}
        return call.code(repr(choices.pop())) if len(choices) == 1 else None

    if flag.literal is not ... and not flag.literal:
        return call.code("None")
    if parameter == "weights_backbone":
        return spelt("backbone_weights")
    if names == [_KEYPOINTS]:
        is_legacy = flag.value.constant == "legacy" or versions(call).starts_before("0.5")
        return call.code("'COCO_LEGACY'") if is_legacy else spelt("weights")
    plain, quantized = spelt("weights"), spelt("quantized_weights")
    if not any(_BUILDERS[name].quantized_weights for name in names):
        return plain
    quantize = call.keywords.get("quantize") or positional.get("quantize")
    if quantize is None:
        return None if call.unpacks else plain
    if quantize.literal is not ...:
        return quantized if quantize.literal else plain
    if plain and quantized and quantize.is_pure:
        return call.code("{a} if {quantize} else {b}", a=quantized, quantize=quantize, b=plain)
    return None


def _builders_called(call: Call) -> tuple[list[str], bool]:
    """The builders that it may run, and whether it can run nothing else."""
    function = call.function
    if call.qualname:
        return ([call.qualname] if call.qualname in _BUILDERS else []), True
    if not (call.args or call.passes(None, *_FLAGS.values())):
        return [], False
    names: list[str] = []
    is_all = True
    for origin in function.origins():
        known = [fact.name for fact in origin.value.only(Imported)]
        if family := _family_searched(origin):
            names += [name for name in BUILDERS if name.rpartition(".")[0] == family]
            is_all &= family not in call.project.shared(_extended_families)
        else:
            names += [name for name in known if name in _BUILDERS]
            is_all &= origin.literal is None or bool(known and set(known) <= _BUILDERS.keys())
    return sorted(set(names)), is_all


def _family_searched(lookup: Node) -> str | None:
    """`torchvision.models` for `getattr(models, name)` and `models.__dict__[name]`."""
    if isinstance(lookup, Call) and lookup.qualname == "builtins.getattr" and len(lookup.args) == 2:
        return _family(lookup.args[0].qualname)
    return _family_of_dict(lookup.receiver) if isinstance(lookup, Subscript) else None


def _family_of_dict(node: Node) -> str | None:
    if isinstance(node, Call):
        is_vars = node.qualname == "builtins.vars" and node.args
        return _family(node.args[0].qualname) if is_vars else None
    owner, _, last = (node.qualname or "").rpartition(".")
    return _family(owner) if last == "__dict__" else None


def _family(module: str | None) -> str | None:
    """The package of builders that a module is, or is in."""
    package, _, last = (module or "").rpartition(".")
    if module in FAMILIES:
        return module
    return package if package in FAMILIES and last.islower() else None


def _extended_families(project: Project) -> set[str | None]:
    """The packages of torchvision into which the project puts something."""
    families: set[str | None] = set()
    for node in project.mentioning("models", ast.Attribute | ast.Subscript | ast.Call):
        is_stored = isinstance(getattr(node.ast, "ctx", None), ast.Store)
        if isinstance(node, Attribute) and is_stored:
            families.add(_family(node.receiver.qualname))
        elif (isinstance(node, Subscript) and is_stored) or (
            isinstance(node, Attribute) and node.name in ("update", "setdefault")
        ):
            families.add(_family_of_dict(node.receiver))
        elif isinstance(node, Call) and node.qualname == "builtins.setattr" and node.args:
            families.add(_family(node.args[0].qualname))
    return families
