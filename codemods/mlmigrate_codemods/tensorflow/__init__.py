"""TensorFlow and Keras."""

from mlmigrate.api import Pack, rules_in
from mlmigrate_codemods.tensorflow.common.removals import REMOVALS
from mlmigrate_codemods.tensorflow.history import HISTORY
from mlmigrate_codemods.tensorflow.model import KerasModel
from mlmigrate_codemods.tensorflow.releases import INTRODUCED, RELEASES, version_names

pack = Pack(
    name="tensorflow",
    releases=RELEASES,
    rules=rules_in(f"{__name__}.rules"),
    model=lambda versions: KerasModel(),
    history=HISTORY,
    introduced=INTRODUCED,
    modules=["keras", "tf_keras"],
    removed=REMOVALS,
    version_names=version_names,
)
