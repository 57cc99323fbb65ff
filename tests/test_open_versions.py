"""What is edited, reported or passed over while the source version is open."""

import pytest

import mlmigrate
from cases import lay_out

TORCH = "import torch\nfrom torch.autograd import Variable\nnet = torch.nn.Linear(2, 2)\n"
MIXED = f"{TORCH}print(torch.ones(1).item())\n"
CACHE = "import pickle\nrows = pickle.load(open(path, 'rb'))\n"
TABLE = "import pandas as pd\nnames = pd.read_csv('a.csv')['name'].astype(str)\n"
HITS = f"{TORCH}best = torch.ones(3, 2).max(1)[1]\nprint(best.eq(torch.ones(3)).sum())\n"


def outcomes(rule, code, project):
    lay_out(project, {"a.py": code})
    found = (finding for finding in mlmigrate.plan(".").findings if finding.rule == rule)
    return ["waits" if finding.waits_on else finding.confidence for finding in found]


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("torch/keepdim", HITS),
        ("torch/pointwise-pairing", HITS),
        ("torch/keepdim", f"{TORCH}print(net(torch.ones(3, 4, 2).mean(1)))\n"),
        (
            "torch/loss-target-shape",
            f"{TORCH}torch.nn.functional.mse_loss(torch.ones(3, 2).sum(1), torch.ones(3))\n",
        ),
        ("torch/variable", f"{MIXED}net(Variable(torch.ones(2), volatile=True))\n"),
        ("python/pickle-encoding", f"{CACHE}pickle.dump(rows, open(path, 'wb'))\n"),
        ("python/lists", "nets = {'a': 1}\nprint(nets.keys())\n"),
        ("python/round", "import math\nside = int(round(math.sqrt(area)))\n"),
        ("python/lists", "nets = {'a': 1}\nparser.add_argument('--net', choices=nets.keys())\n"),
        ("python/integer-division", "steps = len('abc') / 2\nprint(int(steps))\n"),
        ("python/integer-division", "print(100 * len('a') / len('abc'))\n"),
        ("python/file-mode", "for line in open('a', 'rb'):\n    print(int(line.split()[0]))\n"),
        ("pandas/missing-text", TABLE),
        ("torch/integer-division", f"{MIXED}hit = torch.ones(2).long()\nhit.sum() / hit.sum()\n"),
    ],
)
def test_what_both_ends_read_alike_is_no_finding(rule, code, project):
    assert outcomes(rule, code, project) == []


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("torch/keepdim", f"{TORCH}x = torch.ones(3, 3)\nprint(x / x.sum(1).expand_as(x))\n"),
        ("torch/keepdim", f"{TORCH}print(torch.ones(3, 2).sum(1) - torch.ones(3, 1))\n"),
        ("torch/keepdim", f"{TORCH}print(torch.ones(3, 2).max(1)[0][:, 0])\n"),
        (
            "torch/volatile",
            f"{MIXED}net(Variable(torch.ones(2), volatile=True))\nnet.bias.sum().backward()\n",
        ),
        ("python/pickle-encoding", f"{CACHE}pickle.dump(scores, out)\n"),
        ("python/round", "middle = round(size / 2.)\n"),
        ("python/lists", "import numpy\nnumpy.array(map(len, ['a']))\n"),
        ("pandas/missing-text", f"{TABLE}print(names == 'nan')\n"),
    ],
)
def test_what_the_ends_read_differently_waits(rule, code, project):
    assert outcomes(rule, code, project) == ["waits"]


@pytest.mark.parametrize(
    ("rule", "code", "confidence"),
    [
        ("torch/volatile", f"{MIXED}net(Variable(torch.ones(2), volatile=True))\n", "likely"),
        ("torch/scalar-index", f"{TORCH}print(torch.ones(3).sum(0)[0])\n", "safe"),
        ("python/lists", "import torch\nrows = {'a': 1}\ntorch.stack(rows.values())\n", "safe"),
        ("numpy/allow-pickle", "import numpy\nprint(numpy.load(path).item()['a'])\n", "likely"),
    ],
)
def test_a_line_that_shows_its_own_age_is_edited(rule, code, confidence, project):
    assert outcomes(rule, code, project) == [confidence]


def test_a_line_gets_the_same_report_once(project):
    code = "wrap = lambda *a: Variable(*a).cuda() if gpu else Variable(*a)  # for volatile\n"

    assert outcomes("torch/variable", TORCH + code, project) == ["manual"]


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("print('{}/4 {:.2f}'.format(hits, float(hits) / 4), hits > 2)", []),
        ("print(hits)", ["waits"]),
        ("log.best = hits", ["waits"]),
    ],
)
def test_a_count_waits_only_if_a_tensor_may_not_do(use, expected, project):
    code = f"{TORCH}hits = 0\nhits += (torch.ones(4) == 1).sum()\n{use}\n"

    assert outcomes("torch/reduction-number", code, project) == expected


@pytest.mark.parametrize(("path", "expected"), [("place(folder)", []), ("path", ["waits"])])
def test_an_array_that_the_project_saves_needs_no_encoding(path, expected, project):
    lay_out(project, {"setup.py": "from setuptools import setup\nsetup(python_requires='>=2.7')\n"})
    code = (
        "from __future__ import print_function\nimport numpy\n"
        "def place(folder): return folder + '/config.npy'\n"
        f"def save(folder, path, config): numpy.save({path}, config)\n"
        f"def load(folder, path): return numpy.load({path}).item()\n"
    )

    assert outcomes("python/pickle-encoding", code, project) == expected
