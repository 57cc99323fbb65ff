"""PyTorch."""

from mlmigrate.api import Pack, rules_in
from mlmigrate_codemods import OPTIONS
from mlmigrate_codemods.torch.history import HISTORY
from mlmigrate_codemods.torch.releases import INTRODUCED, RELEASES
from mlmigrate_codemods.torch.removed import REMOVED
from mlmigrate_codemods.torch.values.model import TorchModel

pack = Pack(
    name="torch",
    releases=RELEASES,
    rules=[*rules_in(f"{__name__}.rules"), *rules_in(f"{__name__}.dataparallel.rules")],
    model=TorchModel,
    introduced=INTRODUCED,
    modules=["functorch"],
    removed=REMOVED,
    history=HISTORY,
    options=OPTIONS["torch"],
)
