import ast

from mlmigrate.api import Match, Node, fix, rule
from mlmigrate_codemods.tensorflow.common.choice import is_native, why
from mlmigrate_codemods.tensorflow.common.layers import is_for_cudnn
from mlmigrate_codemods.tensorflow.common.mentions import mention_at, mentioned
from mlmigrate_codemods.tensorflow.common.releases import KERAS_3
from mlmigrate_codemods.tensorflow.common.respelling import Respelling


@rule(
    "tensorflow/keras-name",
    on=[ast.alias, ast.Name, ast.Attribute],
    only_at=mentioned,
    changed=KERAS_3,
    errors=[
        "ModuleNotFoundError: No module named 'keras.layers.core'",
        "ImportError: cannot import name 'np_utils' from 'keras.utils'",
        "AttributeError: module 'keras.backend' has no attribute 'sum'",
    ],
)
def keras_name(node: Node) -> Match | None:
    """Follow a name to its place in Keras 3.

    That covers inner modules, the `experimental` namespaces, and `tensorflow.python.keras`, a
    stale copy whose objects the real Keras refuses. The backend functions and the old
    preprocessing classes are only under `tensorflow.keras`. `CuDNNLSTM` and `CuDNNGRU` become the
    plain layers, which also run without a GPU.

        -from keras.layers.core import Dense
        +from keras.layers import Dense
         layer = Dense(2)
    """
    mention = mention_at(node)
    if mention is None or not mention.keras or not is_native(node):
        return None
    respelling = node.project.shared(Respelling)
    edit = respelling.edit(mention)
    if edit is None:
        return None
    message = f"`{mention.path}` is now `{respelling.new_path(mention)}`."
    if is_for_cudnn(node):
        doubt = "the plain layer uses cuDNN by itself, but an LSTM has one bias where that had two"
        return fix(node, message, edit, safe=False, evidence=doubt)
    return fix(node, message, edit, safe=True, evidence=why(node))
