from mlmigrate.api import Match, Name, Node, rule
from mlmigrate_codemods.torchvision.common.names import MOVES, REMOVALS
from mlmigrate_codemods.torchvision.common.weights import URL_TABLES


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
    is_url_table = any(isinstance(n, Name) and n.import_path in URL_TABLES for n in node.walk())
    is_fixed_at_import = is_url_table or MOVES.covers(node)
    return None if is_fixed_at_import else REMOVALS.match(node)
