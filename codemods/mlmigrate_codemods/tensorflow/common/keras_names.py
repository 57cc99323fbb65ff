"""The many spellings of a Keras name, and where each of today's Kerases keeps it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from mlmigrate.api import words
from mlmigrate_codemods.tensorflow.common.tables import joined, lies_in, prefixes, table

KERAS_3_ROOTS = ("keras", "tensorflow.keras")
TF_KERAS = "tf_keras"
TF_KERAS_SOURCE = "tf_keras.src"
STALE_COPY = "tensorflow.python.keras"

_ROOTS = (
    "tensorflow.contrib.keras.python.keras",
    "tensorflow.contrib.keras.api.keras",
    "tensorflow.contrib.keras",
    "tensorflow.compat.v1.keras",
    "tensorflow.compat.v2.keras",
    "tensorflow.keras",
    STALE_COPY,
    TF_KERAS_SOURCE,
    TF_KERAS,
    "keras.api._v2.keras",
    "keras.src",
    "keras",
)
_SHORTCUTS = [f"tensorflow.{name}" for name in ("optimizers", "losses", "metrics", "initializers")]

OPTIMIZERS = words("SGD RMSprop Adam Adamax Nadam Adagrad Adadelta Ftrl Optimizer")
MERGE = ("layers.merge", "engine.merge", "engine.topology.merge")
_BORROWED = re.compile(
    r"backend(?:\.tensorflow_backend)?\.(?:tf|control_flow_ops|tensor_array_ops)(\..+)"
)
_TRANSPOSED = ("Deconv", "Deconvolution")
_SETTINGS = words("epsilon floatx image_data_format set_epsilon set_floatx set_image_data_format")
_RENAMED = {
    **{f"optimizers.{name.lower()}": f"optimizers.{name}" for name in OPTIMIZERS - {"Optimizer"}},
    **{f"{module}.K": "backend" for module in ("layers", "models", "optimizers")},
    **{f"{package}.mean_squared_error": f"{package}.mse" for package in ("losses", "metrics")},
    **{f"{package}.mean_absolute_error": f"{package}.mae" for package in ("losses", "metrics")},
    **{f"layers.{old}{n}D": f"layers.Conv{n}DTranspose" for old in _TRANSPOSED for n in "23"},
    "applications.mobilenetv2": "applications.mobilenet_v2",
    **{f"backend.common.{name}": f"backend.{name}" for name in _SETTINGS},
    "constraints.maxnorm": "constraints.max_norm",
    "constraints.nonneg": "constraints.non_neg",
    "constraints.unitnorm": "constraints.unit_norm",
    "engine.network.Network": "Model",
    "engine.topology.Container": "Model",
    "engine.topology.Network": "Model",
    "experimental": "optimizers.schedules",
    "initializers.normal": "initializers.RandomNormal",
    "initializers.one": "initializers.Ones",
    "initializers.zero": "initializers.Zeros",
    "initializers.uniform": "initializers.RandomUniform",
    "layers.CuDNNGRU": "layers.GRU",
    "layers.CuDNNLSTM": "layers.LSTM",
    "layers.experimental": "layers",
    "layers.experimental.preprocessing": "layers",
    "mixed_precision.experimental": "mixed_precision",
    "mixed_precision.experimental.set_policy": "mixed_precision.set_global_policy",
    "models.Input": "Input",
    "models.InputLayer": "layers.InputLayer",
    "models.Layer": "layers.Layer",
    "objectives": "losses",
    "optimizer_v2.optimizer_v2.OptimizerV2": "optimizers.Optimizer",
    "optimizers.experimental": "optimizers",
    "regularizers.activity_l1": "regularizers.l1",
    "regularizers.activity_l2": "regularizers.l2",
    "regularizers.l1l2": "regularizers.l1_l2",
    "utils.visualize_util.model_to_dot": "utils.model_to_dot",
    "utils.visualize_util.plot": "utils.plot_model",
}
_UTILS = "applications.imagenet_utils"
_PRIVATE_RENAMED = {f"{_UTILS}._obtain_input_shape": f"{_UTILS}.obtain_input_shape"}
# Where the public names of a package's inner modules are, if not in the package itself.
_HOMES = {
    "engine": ("layers", "models", "utils"),
    "optimizer_v2": ("optimizers", "optimizers.schedules"),
    "optimizers": ("optimizers", "optimizers.schedules"),
    "preprocessing": ("preprocessing", "utils"),
    "saving": ("saving", "models"),
}


class KerasName(NamedTuple):
    root: str
    """An example is `tensorflow.keras`."""
    rest: str
    """An example is `layers.core.Dense`."""


@cache
def split(path: str) -> KerasName | None:
    if lies_in(path, *_SHORTCUTS):
        return KerasName("tensorflow", path.partition(".")[2])
    root = next((root for root in _ROOTS if lies_in(path, root)), None)
    return KerasName(root, path[len(root) + 1 :]) if root else None


def exists(path: str) -> bool:
    """The name lies in `tf_keras`, `keras`, or `tensorflow.keras`, which adds some old names."""
    modules = table("keras")
    module = next(prefix for prefix in prefixes(path) if prefix in modules)
    member = path[len(module) + 1 :].partition(".")[0]
    return not member or member.startswith("__") or member in modules[module]


def public_places(rest: str, root: str) -> list[str]:
    """The names under `root` that an old name may go by, the best first."""
    paths = (joined(root, spelling) for spelling in _spellings(rest))
    return list(dict.fromkeys(filter(exists, paths)))


@cache
def private_places(rest: str) -> list[str]:
    """The same in `tf_keras.src`: where it was, or else in one other module of its package."""
    rest = _PRIVATE_RENAMED.get(rest, rest)
    module, member = _in_module(rest)
    package, name = module.partition(".")[0], member.partition(".")[0]
    if exists(joined(TF_KERAS_SOURCE, rest)):
        return [joined(TF_KERAS_SOURCE, rest)]
    homes = [
        home
        for home, members in table("keras").items()
        if package and name in members and lies_in(home, f"{TF_KERAS_SOURCE}.{package}")
    ]
    return [f"{homes[0]}.{member}"] if len(homes) == 1 else []


@cache
def public_name(path: str) -> str | None:
    """`layers.Dense` for any spelling of that class."""
    name = split(path)
    if name is None:
        return None
    places = public_places(name.rest, TF_KERAS) or public_places(name.rest, "keras")
    return places[0].partition(".")[2] if places else None


def borrowed_name(rest: str) -> str | None:
    """Return TensorFlow's name for what code reached through the old backend's own imports."""
    found = _BORROWED.fullmatch(rest)
    return f"tensorflow.compat.v1{found[1]}" if found else None


def is_inner_module(rest: str) -> bool:
    return rest in table("inner") and not exists(joined(TF_KERAS, rest))


def _spellings(rest: str) -> Iterator[str]:
    yield rest
    module, member = _in_module(rest)
    package = module.partition(".")[0]
    for name in (rest, joined(package, member)):
        if old := next((prefix for prefix in prefixes(name) if prefix in _RENAMED), None):
            yield _RENAMED[old] + name.removeprefix(old)
    for home in _HOMES.get(package, [package]) if package else ():
        yield joined(home, member)


def _in_module(rest: str) -> tuple[str, str]:
    module = next((prefix for prefix in prefixes(rest) if prefix in table("inner")), "")
    return module, rest.removeprefix(module).lstrip(".")
