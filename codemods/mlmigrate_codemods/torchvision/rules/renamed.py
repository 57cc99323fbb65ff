from mlmigrate.api import Match, Node, rule
from mlmigrate_codemods.torchvision.common.names import MOVES


@rule(
    "torchvision/renamed",
    on=MOVES.triggers,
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
    return MOVES.match(node)
