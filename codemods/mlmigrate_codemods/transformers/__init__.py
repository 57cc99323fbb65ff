"""transformers under its three names, and the tokenizers package that comes with it."""

from mlmigrate.api import Pack, rules_in
from mlmigrate_codemods.transformers.common.tables import REMOVED
from mlmigrate_codemods.transformers.history import HISTORY
from mlmigrate_codemods.transformers.releases import INTRODUCED, PACKAGES, RELEASES
from mlmigrate_codemods.transformers.values.model import TransformersModel

pack = Pack(
    name="transformers",
    releases=RELEASES,
    rules=rules_in(f"{__name__}.rules"),
    model=lambda versions: TransformersModel(),
    history=HISTORY,
    introduced=INTRODUCED,
    modules=(*PACKAGES, "tokenizers"),
    removed=REMOVED,
)
