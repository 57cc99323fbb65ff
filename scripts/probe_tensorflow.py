"""List the names of an installed TensorFlow and its Keras. See tensorflow_tables.py.

It runs under the library's own Python, which may be as old as 3.7.
"""

from __future__ import annotations

import contextlib
import importlib
import inspect
import json
import pkgutil
import re
import sys
import warnings
from collections.abc import Container, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from probe_release import failure

_V1 = "tensorflow.compat.v1"
_NO_API = {"absolute_import", "division", "print_function", "python", "core", "compiler", "tools"}
_NO_API |= {"src", "api", "tsl", "security", "dtensor", "plugin_dir", "pywrap_tensorflow"}
# Copies of what is read elsewhere, and what depends on TF_USE_LEGACY_KERAS.
_NOT_READ = re.compile(
    r"\.(contrib|raw_ops|compat\.v[12]|v1\.keras|rnn_cell|flags|examples)$"
    r"|^tensorflow(\.compat\.v1)?\.layers$"
)
_NOT_IMPORTED = re.compile(r"test|benchmark|\.api\b|\.gen_|pywrap|_pb2|\.(cntk|theano)_|\._")
_OWN = re.compile("tensor|keras|tf_keras|absl.flags")


def public(path: str, module: Any) -> Iterator[tuple[str, Any]]:
    for word in dir(module):
        try:
            value = getattr(module, word)
        except Exception:
            continue
        name = f"{path}.{word}"
        is_module = isinstance(value, ModuleType)
        is_foreign = is_module and not _OWN.match(getattr(value, "__name__", name))
        if word.startswith("_") or word in _NO_API or is_foreign:
            continue
        yield name, value
        is_inner = is_module and name.count(".") < 6 and word not in path.split(".")
        if is_inner and not _NOT_READ.search(name):
            yield from public(name, value)


def defined(modules: list[str], also: Container[int] = ()) -> Iterator[tuple[str, Any]]:
    """The modules, and the functions and classes that each defines or has by these ids."""
    for path in modules:
        with contextlib.suppress(Exception):
            module = importlib.import_module(path)
            yield path, module
            for word, value in list(vars(module).items()):
                is_own = callable(value) and getattr(value, "__module__", "") == module.__name__
                if is_own or (inspect.isclass(value) and id(value) in also):
                    yield f"{path}.{word}", value


def submodules(path: str) -> Iterator[str]:
    with contextlib.suppress(Exception):
        folders = getattr(importlib.import_module(path), "__path__", [])
        yield path
        for found in pkgutil.iter_modules(folders, f"{path}."):
            if not _NOT_IMPORTED.search(found.name) and found.name != "keras.src":
                yield from submodules(found.name)


def parameters(function: Any) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return []


def members(keras: Any, optimizers: Any) -> dict[str, list[str]]:
    inputs = keras.Input((1,))
    samples = {
        "Model": [keras.Model(inputs, keras.layers.Dense(1)(inputs))],
        "layers.Layer": [keras.layers.Dense(1), keras.layers.LSTM(1)],
        "metrics.Metric": [keras.metrics.Mean()],
        "optimizers.Optimizer": [optimizers.SGD()],
    }
    return {
        cls: sorted({word for sample in group for word in dir(sample) if word[0] != "_"})
        for cls, group in samples.items()
    }


def kerases() -> dict[str, Any]:
    """What only the newest release is asked for."""
    new, old = importlib.import_module("keras"), importlib.import_module("tf_keras")
    names = [*public("keras", new), *public("tf_keras", old)]
    names += defined(list(submodules("tf_keras.src")))
    return {
        "keras": {name: isinstance(value, ModuleType) for name, value in names},
        "members": [members(old, old.optimizers.legacy), members(new, new.optimizers)],
    }


def main(question: Path, answer: Path) -> None:
    warnings.simplefilter("ignore")
    request = json.loads(question.read_text())
    tensorflow = importlib.import_module("tensorflow")
    loaded = [name for name in sys.modules if name.startswith("tensorflow.python.")]
    api = dict(public("tensorflow", tensorflow))
    api.update(public(_V1, importlib.import_module(_V1)))
    inner = [name for name in loaded if ".keras" not in name and not _NOT_IMPORTED.search(name)]
    # In 1.x the short names are those that compat.v1 has now.
    is_v1 = tensorflow.__version__.startswith("1.")
    lasting = [name for name in api if name.startswith(_V1) or not is_v1]
    lasting.sort(key=lambda name: (name.startswith(_V1), name.count("."), name), reverse=True)
    homes = {id(api[name]): name for name in lasting}
    private = dict(defined(inner, also=homes))
    standalone = list(submodules("keras"))
    inside_keras = [*standalone, *submodules("tensorflow.python.keras")]
    names = {*api, *private, *dict(defined(inside_keras))}
    for path in (path for path in standalone if path.count(".") < 2):
        exported = vars(sys.modules[path]).items()
        names |= {
            f"{path}.{word}" for word, value in exported if callable(value) and word[0] != "_"
        }
    failing = {name for name in {*request["check"], *names} if failure(name) == "missing"}
    found = {
        "version": tensorflow.__version__,
        "offered": sorted(names - failing),
        "failing": sorted(failing),
        "homes": {name: homes[id(value)] for name, value in private.items() if id(value) in homes},
        "inner": [name.partition("keras.")[2] for name in inside_keras],
        "api": {name: parameters(value) for name, value in api.items()},
        "modules": [name for name, value in api.items() if isinstance(value, ModuleType)],
    }
    answer.write_text(json.dumps({**found, **(kerases() if request["is_newest"] else {})}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
