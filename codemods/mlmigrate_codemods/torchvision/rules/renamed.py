from mlmigrate.api import Match, Node, call_of, fix, rule
from mlmigrate_codemods.torchvision.rules.scale_size import SCALE, scale_size


@rule(
    "torchvision/renamed",
    on=SCALE.triggers,
    changed="0.2",
    errors=[
        "AttributeError: module 'torchvision.transforms' has no attribute 'Scale'",
        "ModuleNotFoundError: No module named 'torchvision.models.utils'",
        "ModuleNotFoundError: No module named 'torchvision.transforms.functional_tensor'",
    ],
)
def renamed(node: Node) -> Match | None:
    """Use the new name of a transform, function or module.

    `Scale` is `Resize`, `RandomSizedCrop` is `RandomResizedCrop`, `load_state_dict_from_url` is in
    `torch.hub`, the layers of `ops.misc` are those of `torch.nn`, and `datapoints` is
    `tv_tensors`. What `functional_tensor` held comes from `functional` where that has the same
    function, and otherwise from the private module that it became.

         from torchvision import transforms
        -shrink = transforms.Scale(64)
        +shrink = transforms.Resize(64)
    """
    renaming = SCALE.match(node)  # the table has the other names
    if renaming is None or not scale_size.applies(node.project.ranges["torchvision"]):
        return renaming
    call = call_of(node)
    swap = scale_size.entailed(call) if call else None
    edits = swap.edits if swap and swap.edits else renaming.edits
    doubt = "a pair of sizes had the width first in 0.1"
    return fix(node, renaming.message, *edits, safe=False, evidence=doubt)
