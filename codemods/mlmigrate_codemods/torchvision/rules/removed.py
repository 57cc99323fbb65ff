from mlmigrate.api import Match, Node, rule
from mlmigrate_codemods.torchvision.common.names import REMOVALS


@rule(
    "torchvision/removed",
    on=REMOVALS.triggers,
    changed="0.3",
    errors=[
        "ImportError: cannot import name 'ConvBNReLU' from 'torchvision.models.mobilenet'",
        "AttributeError: module 'torchvision.io' has no attribute 'read_video'",
    ],
    last_resort=True,
)
def removed(node: Node) -> Match | None:
    """Report any other name that torchvision has lost, at its import and at each use.

    The list comes from comparing real releases. It holds `ConvBNReLU`, the video functions of
    `io`, `_new_empty_tensor` and many private helpers. An import that nothing uses is removed.

        -from torchvision.models.mobilenet import ConvBNReLU
         x = torch.ones(2)
    """
    return REMOVALS.match(node)
