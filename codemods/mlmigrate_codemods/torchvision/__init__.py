"""torchvision."""

from mlmigrate.api import Pack, rules_in
from mlmigrate_codemods.torchvision.common.names import REMOVALS
from mlmigrate_codemods.torchvision.history import HISTORY
from mlmigrate_codemods.torchvision.model import TorchvisionModel
from mlmigrate_codemods.torchvision.releases import INTRODUCED, RELEASES, WITH_TORCH, version_names

pack = Pack(
    name="torchvision",
    releases=RELEASES,
    rules=rules_in(f"{__name__}.rules"),
    model=lambda versions: TorchvisionModel(),
    history=HISTORY,
    introduced=INTRODUCED,
    modules=["torchvision.transforms.v2", "torchvision.tv_tensors"],
    follows={"torch": WITH_TORCH},
    removed=REMOVALS,
    version_names=version_names,
)
