"""`migrate run` with the real torchrun, Jupyter, transformers and Keras.

`make test-libraries` and `make test-tensorflow` build the environments that they need.
"""

import json
import os
import socket
from pathlib import Path

import pytest

from test_run import PYTHON_2, added_lines, printed, run


def python_in(variable, target):
    if variable not in os.environ:
        pytest.skip(f"run `make {target}`")
    return Path(os.environ[variable])


@pytest.fixture
def libraries():
    return python_in("LIBRARIES_PYTHON", "test-libraries")


def test_the_workers_of_torchrun_are_watched(libraries):
    code = """\
import os, textwrap
line = textwrap.TextWrapper(3, maxLines=1, placeholder="").fill("a b c")
os.write(1, f"rank {os.environ['RANK']}: {line}\\n".encode())
"""
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = ["--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"]
    command = ["python", "-m", "torch.distributed.run", *place, "--nproc-per-node=2", "main.py"]
    result = run({"main.py": code}, command, to_env=libraries)
    assert (result.status, result.rounds) == ("passed", 2)
    assert {"rank 0: a b", "rank 1: a b"} <= set(printed(result))


def test_a_jupyter_kernel_is_watched(libraries):
    if not libraries.with_name("jupyter-execute").exists():
        pytest.skip("the environment has no nbclient")
    first, second, *_ = PYTHON_2.splitlines()
    sources = [
        f"%env A=1\n{first}",
        f"!true\n{second}\nprint sizes",
        'half = sizes["rows"] / sizes["steps"]',
        'assert half == 3\nsizes["rows"] / sizes["steps"]',
    ]
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [{**empty, "source": source.splitlines(True)} for source in sources]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2}
    files = {"a.ipynb": json.dumps(notebook, indent=1)}
    result = run(files, ["jupyter", "execute", "a.ipynb"], to_env=libraries)
    assert result.status == "passed"
    assert [(finding.cell, finding.line) for finding in result.learnt] == [(3, 1), (4, 2)]


def test_a_model_that_only_the_run_sees_gets_its_inputs_named(libraries):
    code = """\
import torch
from pytorch_transformers import BertConfig, BertModel
def embed(bert, ids):
    states, _ = bert(ids, ids * 0)
    return states.dim()
sizes = BertConfig(hidden_size=4, num_hidden_layers=1, num_attention_heads=1)
print(globals()["em" + "bed"](BertModel(sizes), torch.tensor([[1, 2]])))
"""
    result = run({"main.py": code}, to_env=libraries)
    assert (result.status, printed(result)[-1]) == ("passed", "3")
    assert "states, _ = bert(ids, token_type_ids=ids * 0, return_dict=False)" in added_lines(result)


def test_batches_cuts_tf_data_and_both_kerases_short():
    code = """\
import numpy as np, tensorflow as tf, keras, tf_keras
x = np.ones((40, 1), "float32")
data = tf.data.Dataset.from_tensor_slices((x, x)).batch(4)
counts = [sum(1 for _ in data)]
for library in (keras, tf_keras):
    steps = []
    class Counter(library.callbacks.Callback):
        def on_train_batch_end(self, batch, logs=None): steps.append("t")
        def on_test_batch_end(self, batch, logs=None): steps.append("v")
    model = library.Sequential([library.layers.Dense(1)])
    model.compile("sgd", "mse", run_eagerly=True)
    quiet = {"verbose": 0, "callbacks": [Counter()]}
    model.fit(x, x, batch_size=4, epochs=2, validation_data=data, **quiet)
    model.fit(data, epochs=2, **quiet)
    model.evaluate(data, **quiet)
    counts += ["".join(steps), len(model.predict(data, verbose=0))]
print(*counts)
"""
    python = python_in("TENSORFLOW_PYTHON", "test-tensorflow")
    result = run({"main.py": code}, [str(python), "main.py"], ignore=["tensorflow/*"], batches=2)
    assert (result.status, result.was_cut) == ("passed", True)
    assert printed(result)[-1] == "2 ttvvttvvttttvv 40 ttvvttvvttttvv 40"


def test_a_keyword_that_the_real_matplotlib_refuses_is_respelt(libraries):
    code = """\
import matplotlib.pyplot as plt
(line,) = plt.plot([0, 1], LineWidth=3)
print(line.get_linewidth())
"""
    result = run({"main.py": code}, ["python", "main.py"], to_env=libraries)

    assert (result.status, printed(result)[-1]) == ("passed", "3.0")
