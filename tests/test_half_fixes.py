"""Edits that are only right together are one change, whichever of them is asked for."""

import pytest

from cases import lay_out
from mlmigrate import plan

KEPT = """\
import torch
scores, labels = torch.ones(3, 2), torch.LongTensor([0, 1, 1])
_, best = scores.max(1)
best = best.cpu()
hits = best.eq(labels)
"""
SWAPPED = """\
from transformers import BertForMaskedLM
bert = BertForMaskedLM.from_pretrained('bert')
def step(ids, mask, segments, positions, heads, labels):
    loss, scores = bert(ids, mask, segments, positions, heads, labels)
"""
RATE = """\
import keras
optimizer = keras.optimizers.SGD()
optimizer.lr = 0.5
print(optimizer.lr)
"""
LABELS = """\
from torchvision.datasets import CIFAR10
images = CIFAR10('data')
images.train_labels = [0]
print(images.train_labels)
"""
LENGTH = """\
from transformers import BertTokenizer
tok = BertTokenizer.from_pretrained('bert')
tok.max_len = 8
print(tok.max_len)
"""
SCALED = """\
from torchvision import transforms
shrink = transforms.Scale((10, 4))
"""
WRAPPED = """\
import torch.nn as nn
class Net(nn.Module):
    beam = 1
net = nn.DataParallel(Net())
net.beam = 5
print(net.beam)
"""


@pytest.mark.parametrize(
    ("code", "ranges", "rule", "entailed"),
    [
        (KEPT, {"torch": "0.1"}, "torch/keepdim", "labels.view_as(best)"),
        (SWAPPED, {"transformers": "2.1"}, "transformers/tuple-output", "labels=labels"),
        (RATE, {"tensorflow": "2.4"}, "tensorflow/learning-rate", "learning_rate = 0.5"),
        (LABELS, {"torchvision": "0.2"}, "torchvision/dataset-attribute", "targets = [0]"),
        (LENGTH, {"transformers": "2.11"}, "transformers/tokenizer-member", "max_length = 8"),
        (WRAPPED, {"torch": "1.4"}, "dataparallel/attribute", "net.module.beam = 5"),
        (SCALED, {"torchvision": "0.1"}, "torchvision/renamed", "Resize((4, 10))"),
    ],
    ids=["keepdim", "input order", "rate", "labels", "length", "wrapper", "sizes"],
)
def test_the_fix_for_a_crash_keeps_the_numbers(code, ranges, rule, entailed, project):
    lay_out(project, {"main.py": code})
    planned = plan(".", ranges)

    last = [fix for fix in planned.fixes if fix.rule == rule][-1]
    planned.only([last]).write()

    assert entailed in (project / "main.py").read_text()


@pytest.mark.parametrize(
    ("code", "ranges", "rule", "entailed"),
    [
        (KEPT, {"torch": "0.1"}, "torch/pointwise-pairing", "view_as"),
        (SWAPPED, {"transformers": "2.1"}, "transformers/input-order", "labels=labels"),
    ],
    ids=["pairing", "input order"],
)
@pytest.mark.parametrize("by_comment", [False, True])
def test_no_other_fix_carries_an_ignored_rule(code, ranges, rule, entailed, by_comment, project):
    comment = f"  # migrate: ignore[{rule}]" if by_comment else ""
    lay_out(project, {"main.py": f"{code.rstrip()}{comment}\n"})
    planned = plan(".", ranges, ignore=[] if by_comment else [rule])

    planned.write()

    assert planned.fixes
    assert entailed not in (project / "main.py").read_text()


def test_old_layers_move_to_tf_keras_while_the_version_is_open(project):
    code = "import tensorflow.compat.v1 as tf\ny = tf.layers.dense(tf.ones([1, 2]), 3)\n"
    lay_out(project, {"main.py": code})

    plan(".").write()

    assert "TF_USE_LEGACY_KERAS" in (project / "main.py").read_text()


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("def f(ids, parts):\n    return bert(ids, *parts).backward()", "input-order"),
        ("other = BertForMaskedLM.from_pretrained('bert.tar.gz')", "old-checkpoint"),
    ],
)
def test_a_report_outlives_the_old_name_of_the_package(code, rule, project):
    start = "from pytorch_pretrained_bert import BertForMaskedLM\nbert = BertForMaskedLM(None)\n"
    lay_out(project, {"main.py": f"{start}{code}\n"})

    plan(".").write()

    assert "from transformers" in (project / "main.py").read_text()
    assert f"transformers/{rule}" in {finding.rule for finding in plan(".").findings}


def test_an_old_idiom_alone_does_not_outweigh_a_recent_pin_under_data_parallel(project):
    code = (
        "import torch\ncriterion = torch.nn.DataParallel(torch.nn.L1Loss())\n"
        "loss = criterion(torch.ones(4), torch.zeros(4))\nfirst = loss.data[0]\n"
    )
    lay_out(project, {"main.py": code, "requirements.txt": "torch==2.13.0\n"})

    assert plan(".").fixes == ()
