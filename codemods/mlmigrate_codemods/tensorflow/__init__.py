"""TensorFlow and Keras."""

from mlmigrate.api import History, Pack, rules_in
from mlmigrate_codemods.tensorflow.common.removals import REMOVALS
from mlmigrate_codemods.tensorflow.model import KerasModel
from mlmigrate_codemods.tensorflow.releases import INTRODUCED, RELEASES, version_names

pack = Pack(
    name="tensorflow",
    releases=RELEASES,
    rules=rules_in(f"{__name__}.rules"),
    model=lambda versions: KerasModel(),
    history=History(
        packages={"tensorflow": None, "tensorflow-cpu": None, "tensorflow-gpu": "tensorflow"},
        needs={"tf_keras": "tf-keras"},
    ),
    introduced=INTRODUCED,
    modules=["keras", "tf_keras"],
    removed=REMOVALS,
    version_names=version_names,
)
