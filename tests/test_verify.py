"""`migrate verify` with this Python on both sides. A change between the runs stands for a fault."""

import json
import math
import random
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from mlmigrate.cli.main import run
from mlmigrate.verify.measuring import gap_between
from mlmigrate.verify.printed import printed_gap
from mlmigrate.verify.recorder import chance
from mlmigrate.verify.recorder.weights import paired
from mlmigrate.verify.recordings import Summary

SHARES = """\
import random, time
random.seed()
print("drawn", random.random(), "at", time.time())
total = 7
share = total // 2
print("<b>share</b>", share)
"""
TRAINING = """\
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
torch.seed()
assert torch.cuda.is_available()
net = nn.Sequential(nn.Linear(40, 8), nn.BatchNorm1d(8), nn.Dropout(0.5), nn.Linear(8, 1)).cuda()
data = TensorDataset(torch.randn(32, 40), torch.randn(32, 1))
for step, (x, y) in enumerate(DataLoader(data, 8, shuffle=True)):
    x = x * 1
    (net(x) - y).pow(2).mean().backward()
    for weight in net.parameters():
        weight.data -= 0.1 * weight.grad
"""
OLD_WEIGHTS = {"norm.gamma": [4], "norm.beta": [4], "pooler": [4, 4], "head": [4]}
NEW_WEIGHTS = {"head": [4], "norm.weight": [4], "norm.bias": [4]}


def record(script, *flags):
    Path("main.py").write_text(script)
    return run(["verify", "--old", sys.executable, "--record", "../old", *flags, "--", "main.py"])


@pytest.fixture
def replay(capfd):
    def against(script, *flags, form="json"):
        Path("main.py").write_text(script)
        capfd.readouterr()
        sides = ["--against", "../old", "--to-env", sys.executable, "--format", form]
        status = run(["verify", *sides, *flags, "--", "main.py"])
        out, err = capfd.readouterr()
        return status, json.loads(out)["verify"] if out and form == "json" else out, err

    return against


def test_chance_and_the_clock_are_carried_over(replay):
    assert record(SHARES) == 0
    status, verdict, said = replay(SHARES)
    assert (status, verdict["status"], verdict["first"]) == (0, "same", None)
    assert verdict["compared"] == {"printed": 2}
    assert "Only the numbers that the program prints" in said
    assert "did not install, run or verify" not in said


def test_a_difference_is_traced_to_its_statement(replay):
    record(SHARES)
    status, verdict, _ = replay(SHARES.replace("//", "/"))
    assert (status, verdict["first"]["line"], verdict["seen"]["line"]) == (1, 5, 6)
    assert (verdict["first"]["old"], verdict["first"]["new"]) == ("3", "3.5")
    page = replay(SHARES.replace("//", "/"), form="html")[1]
    assert "&lt;b&gt;share" in page and "<b>share" not in page
    assert replay(SHARES.replace("//", "/"), form="markdown")[1].startswith("## Different")


def test_a_crash_or_an_early_end_is_not_the_same(replay):
    record(SHARES)
    status, verdict, _ = replay(SHARES + "raise KeyError('gone')\n")
    assert (status, verdict["status"]) == (2, "failed") and "main.py:7 (KeyError" in verdict[
        "failure"
    ]
    assert replay(SHARES.replace("total = 7", "raise SystemExit"))[0] == 1


def test_the_projects_log_messages_are_compared_without_their_prefix(replay):
    logged = "import logging\nlogging.basicConfig(format='%(process)d %(message)s')\n"
    record(logged + "logging.warning('score %d', 3)\n")
    assert replay(logged + "logging.warning('score %d', 3)\n")[0] == 0
    assert replay(logged + "logging.warning('score %d', 4)\n")[1]["first"]["line"] == 3


def test_printed_options_are_compared_by_name(replay):
    record("from argparse import Namespace\nprint(Namespace(epochs=3, rate=0.5))\n")
    assert replay("from argparse import Namespace\nprint(Namespace(rate=0.5, epochs=3))\n")[0] == 0
    assert replay("from argparse import Namespace\nprint(Namespace(rate=0.6, epochs=3))\n")[0] == 1


def test_nothing_compared_is_not_the_same(replay):
    assert record("x = 1\n") == 2
    record("print('hello')\n")
    status, verdict, _ = replay("print('hello')\n")
    assert status == 2 and "nothing was compared" in verdict["failure"]


def test_a_damaged_or_newer_recording_is_refused(replay):
    record(SHARES)
    whole = Path("../old").read_bytes()
    for damaged in (whole[: len(whole) // 2], whole.replace(b'"steps": 10', b'"steps": 11'), b""):
        Path("../old").write_bytes(damaged)
        status, _, said = replay(SHARES)
        assert status == 2 and "../old: this is no recording, or a damaged one" in said
    with zipfile.ZipFile("../old", "w") as archive:
        archive.writestr("recording.json", '{"format-version": 2}')
    assert "it has format 2" in replay(SHARES)[2]


def test_training_agrees_until_the_step_that_differs(replay):
    assert record(TRAINING, "--any-device") == 0
    status, verdict, _ = replay(TRAINING.replace("x * 1", "x * (1 if step < 1 else 2)"))
    first = verdict["first"]
    assert (status, first["line"], first["name"], first["step"]) == (1, 9, "x", 2)
    assert verdict["compared"]["gradient"] == 24


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        ("loss 0.1234", "loss 0.1235", False),
        ("loss 0.1234", "loss 0.1236", True),
        ("0.0", "0.1", True),
        ("100000", "100001", True),
        ("3/10 right", "3/11 right", True),
        ("1.0", "nan", True),
        ("0.333333333333", "np.float64(0.3333333333333333)", False),
        ("tensor([1, 0], dtype=torch.uint8)", "tensor([True, False])", False),
        ("2019-01-02 10:00:01 torch 1.1.0: 5", "2026-03-04 11:30:00 torch 2.13.0+cpu: 5", False),
        ("[1, 2]", "[1, 2, 3]", True),
    ],
)
def test_printed_numbers(old, new, differs):
    assert printed_gap(old, new).is_difference == differs


@pytest.mark.parametrize(
    ("dtype", "new", "differs"),
    [
        ("float32", (1000.001, -math.inf), False),
        ("float32", (1001, -math.inf), True),
        ("float16", (1001, -math.inf), False),
        ("float32", (1000, math.nan), True),
        ("int64", (1000.001, -math.inf), True),
    ],
)
def test_tolerance_follows_the_dtype(dtype, new, differs):
    old = Summary((2,), dtype, (1000, -math.inf))
    assert gap_between(old, Summary((2,), dtype, new), 0.01).is_difference == differs


def test_weights_pair_by_name_and_then_by_shape():
    old = [{"name": name, "shape": shape} for name, shape in OLD_WEIGHTS.items()]
    new = [SimpleNamespace(name=name, shape=shape) for name, shape in NEW_WEIGHTS.items()]
    pairs = {entry["name"]: weight.name for entry, weight in paired(old, new)}
    assert pairs == {"head": "head", "norm.gamma": "norm.weight", "norm.beta": "norm.bias"}


def test_a_shuffle_takes_the_recorded_order():
    order = random.Random(0).sample(range(30), 30)
    items = list(range(30))
    chance._shuffle(SimpleNamespace(draw=lambda key, make: order), None, items)
    assert items == order
