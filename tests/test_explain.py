"""`migrate explain`, mostly on errors that the programs really raise."""

import json
import re
import subprocess
import traceback

import pytest

from cases import lay_out
from commands import NEW, OLD, shell
from devices import pretend_devices
from mlmigrate.cli.main import run
from mlmigrate.explain.messages import Strength, fitting_rules
from mlmigrate.packs.installed import all_rules
from mlmigrate.tracebacks.parsing import read_failures

INDEX = "IndexError: invalid index of a 0-dim tensor. Use `tensor.item()`"


@pytest.fixture
def explain(tmp_path, capsys):
    def explain(paste, *arguments):
        (tmp_path / "error.txt").write_text(paste)
        status = run(["explain", str(tmp_path / "error.txt"), *map(str, arguments)])
        text = capsys.readouterr().out
        rule = re.search(r"[cC]ause: ([\w/-]+)", text)
        assert status == (0 if rule else 1)
        return rule and rule[1], text

    return explain


@pytest.fixture
def crash(project, run_on_torch):
    def crash(files):
        lay_out(project, files)
        with pytest.raises(Exception) as caught:
            run_on_torch()
        return "".join(traceback.format_exception(caught.value))

    return crash


def frames(*triples, error):
    lines = [f'  File "{path}", line {line}, in f\n    {code}\n' for path, line, code in triples]
    return f"Traceback (most recent call last):\n{''.join(lines)}{error}\n"


HIDDEN = """\
import torch
from torch.autograd import Variable

def detach(h):
    if type(h) == Variable:
        return Variable(h.data)
    else:
        return tuple(detach(v) for v in h)
"""
STRINGS = """\
import torch
from transformers import BertConfig, BertModel
bert = BertModel(BertConfig(hidden_size=4, num_attention_heads=1, num_hidden_layers=1))
def encode(ids):
    _, pooled = bert(ids)
    return pooled
print(torch.nn.Dropout()(encode(torch.tensor([[1]]))).dim())
"""
LEGACY = {
    "torch/type-test": {
        "state.py": HIDDEN,
        "main.py": "import torch, state\nprint(state.detach((torch.ones(2, 2),))[0].dim())\n",
    },
    "transformers/tuple-output": {"main.py": STRINGS},
    "python/integer-division": {
        "sizes.py": "def half(n):\n    return n / 2\nunused = lambda: xrange(7 / 2)\n",
        "main.py": "import sizes\nn = sizes.half(5)\nprint(len(range(n)))\n",
    },
    "torch/integer-division": {
        "main.py": "import torch\nwidth = 2\n_, best = torch.tensor([0.0, 0, 1]).topk(1)\n"
        "rows = best / width\nprint([0, 2][rows.tolist()[0]])\n"
    },
    "python/moved": {"main.py": "import cPickle\nprint(cPickle.loads(cPickle.dumps(2)))\n"},
    "numpy/aliases": {"main.py": "import numpy as np\nprint(np.int('2'))\n"},
    "syntax/old-syntax": {"main.py": "print 2\n"},
    "torch/loss-reduction": {"main.py": "import torch\ntorch.nn.MSELoss(False)\nprint(2)\n"},
}


@pytest.mark.parametrize("rule", LEGACY)
def test_the_patch_cures_the_error(rule, crash, explain, run_on_torch):
    assert explain(crash(LEGACY[rule]), "--write")[0] == rule

    assert run_on_torch() == "2"


def test_only_this_error_is_patched_and_the_rest_is_counted(project, explain):
    lay_out(project, {"lm/a.py": f"# added since\n{OLD}x = loss.data[0]\n", "b/a.py": OLD})
    paste = frames(("C:\\Users\\x\\lm\\a.py", 3, "print(loss.data[0])"), error=INDEX)

    _, text = explain(paste)
    subprocess.run(["git", "apply"], input=text, text=True, check=True)

    assert "at lm/a.py:4" in text and "changed in torch 0.4" in text
    assert "would make 2 more changes" in text
    assert (project / "lm/a.py").read_text() == f"# added since\n{NEW}x = loss.data[0]\n"
    assert (project / "b/a.py").read_text() == OLD


def test_pipe_and_review(project):
    lay_out(project, {"a.py": OLD, "e.txt": frames(("a.py", 3, ""), error=INDEX)})

    assert "+print(loss.item())" in shell("cat e.txt | migrate explain").stdout
    shell("migrate explain e.txt -i", input="n\n")
    assert (project / "a.py").read_text() == OLD
    shell("migrate explain e.txt -i", input="y\n")
    assert (project / "a.py").read_text() == NEW


def test_a_notebook_holds_its_own_error(project):
    trace = ["Cell \x1b[0;32mIn[7], line 3\x1b[0m\n----> 3 print(loss.data[0])\n", INDEX]
    output = {"output_type": "error", "ename": "IndexError", "traceback": trace}
    cell = {"cell_type": "code", "source": OLD, "outputs": [output]}
    lay_out(project, {"a.ipynb": json.dumps({"cells": [cell], "nbformat": 4})})

    assert "at a.ipynb:cell 1:3" in shell("migrate explain a.ipynb --write").stdout
    assert json.loads((project / "a.ipynb").read_text())["cells"] == [cell | {"source": NEW}]


TRAINER = """\
import torch
class Trainer:
    def __init__(self, model):
        self.model = torch.nn.DataParallel(model)
    def step(self, batch):
        return self.model(batch), None
    def fit(self, batch):
        loss, _ = self.step(batch)
        return loss.item()
"""
USER = """\
import torch, coach
class Net(torch.nn.Module):
    def forward(self, x):
        return x.mean()
print(coach.Trainer(Net()).fit(torch.ones(4)))
"""


def test_an_installed_package_is_written_only_if_named(
    tmp_path, crash, explain, monkeypatch, run_on_torch
):
    site = tmp_path / "env/lib/python3.9/site-packages"
    lay_out(
        site, {"coach.py": TRAINER, "coach-1.2.dist-info/METADATA": "Name: coach\nVersion: 1.2"}
    )
    monkeypatch.syspath_prepend(site)
    pretend_devices(monkeypatch, 2)
    paste = crash({"main.py": USER})

    rule, text = explain(paste, "--write")

    assert rule == "dataparallel/scalar"
    assert "installed package coach 1.2" in text and "+        return loss.mean().item()" in text
    assert (site / "coach.py").read_text() == TRAINER
    explain(paste, site / "coach.py", "--write")
    assert "loss.mean().item()" in (site / "coach.py").read_text()


def test_the_pin_that_avoids_a_package_s_fault(explain):
    error = "AttributeError: module 'numpy' has no attribute 'asscalar'"
    paste = frames(("/x/site-packages/coach/a.py", 3, "np.asscalar(x)"), error=error)

    _, text = explain(paste)

    assert "installed package coach" in text
    assert re.search(r"pip install 'numpy==1\.(1\d|2[0-2])\.\*'", text)


def test_a_rule_for_many_releases_claims_none_for_one_name(explain):
    error = "TypeError: OneHotEncoder.__init__() got an unexpected keyword argument 'sparse'"

    assert re.search(r"changed in sklearn [\d.]+ or later", explain(error)[1])


def test_a_message_may_have_a_release_of_its_own(explain):
    error = "TypeError: Failed to convert object of type <class 'coach.MyLossScale'> to Tensor"

    _, text = explain(frames(("/x/site-packages/coach/a.py", 3, "model.fit(x)"), error=error))

    assert "changed in tensorflow 2.6" in text and "tensorflow<2.6" in text


def test_an_exception_may_have_any_name(explain):
    _, text = explain(frames(("a.py", 1, "make()"), error="somelib.error.Missing: no such thing"))

    assert "Missing: no such thing" in text and "No rule covers this error" in text


def test_an_error_that_names_a_removal_is_a_version_change(explain):
    _, text = explain("ValueError: the spiral layout was removed in 2.0")

    assert "points to a version change" in text and "nothing to do" not in text


def test_a_long_log_leads_with_its_commonest_cause_and_counts_the_rest(explain):
    errors = ["TypeError: iteration over a 0-d tensor", INDEX, INDEX]
    errors += [f"KeyError: {letter}" for letter in "abcde"]

    rule, text = explain("".join(frames(("a.py", 1, "f()"), error=error) for error in errors))

    assert rule == "torch/scalar-index" and "torch/type-test" in text
    assert "has this 2 times" in text and "Not shown: 2 more" in text


def test_what_a_log_only_mentions_is_counted_too(explain):
    passed_over = "a.py:3: UserWarning: careful\nretrying after KeyError: 1\n"
    log = "".join(frames(("a.py", 1, "f()"), error=f"KeyError: {n}") for n in range(70))

    _, text = explain(passed_over + log)

    assert "has this 70 times" in text and "Not shown: 2 more" in text


def test_a_crash_that_migrate_reports_is_the_likely_cause(project, explain):
    code = "import torch\ndef f(action):\n    action.reinforce(1)\n"
    lay_out(project, {"a.py": code})
    at_line = ("a.py", 3, "action.reinforce(1)")

    assert explain(frames(at_line, error="RuntimeError: unheard of"), ".")[0] == "torch/reinforce"
    assert explain(frames(at_line, error="FileNotFoundError: absent"), ".")[0] is None


def test_findings_on_the_way_to_an_unknown_error_are_listed(project, explain):
    code = "import torch\ny = torch.nn.functional.dropout(torch.ones(2))\nassert y.all()\n"
    lay_out(project, {"a.py": code})

    rule, text = explain(
        frames(("a.py", 3, "assert y.all()"), error="AssertionError"), "--torch=0.4"
    )

    assert rule is None and "a.py:2:5" in text and "nothing to do" not in text


@pytest.mark.parametrize("flags", [[], ["--torch=1.4"]])
def test_the_error_settles_the_version_whatever_range_is_given(flags, project, crash, explain):
    code = "import torch\nleft = right = torch.ones(1, 3)\nprint(left.dot(right))\n"
    paste = crash({"main.py": code, "requirements.txt": "torch>=0.1,<0.4\n"})

    rule, text = explain(paste, ".", *flags)

    assert rule == "torch/pointwise-pairing" and "+print(left." in text
    assert ("set aside" in text) == bool(flags)


def test_the_example_is_about_the_error(explain):
    scale = "TypeError: Failed to convert object of type <class 'coach.MyLossScale'> to Tensor"
    saved = frames(("a.py", 1, "load_model(path)"), error="ValueError: File format not supported")

    assert "LossScaleOptimizer" in explain(scale)[1] and "load_model" not in explain(scale)[1]
    assert "load_model(" in explain(saved)[1] and "LossScale" not in explain(saved)[1]


def test_a_complaint_gets_the_changes_that_alter_numbers(project, explain):
    code = "import torch\nx = torch.nn.functional.dropout(torch.ones(2))\nx.sum().data[0]\n"
    lay_out(project, {"a.py": code, "requirements.txt": "torch==0.3.1\n"})

    rule, text = explain("It runs, but the predictions are nonsense.", ".")

    assert rule is None and "a.py:2:5: torch/dropout-default" in text and "scalar-index" not in text


def test_a_package_that_only_raises_again_is_not_blamed(explain):
    coach = ("/x/site-packages/coach/a.py", 3, "np.asscalar(x)")
    six = ("/x/site-packages/six.py", 9, "raise value")
    error = "AttributeError: module 'numpy' has no attribute 'asscalar'"

    assert "installed package coach" in explain(frames(coach, six, error=error))[1]


SCALAR = "ValueError: only one element tensors can be converted to Python scalars"
MISSING = "TypeError: forward() missing 2 required positional arguments: 'a' and 'b'"
WITHOUT_CODE = [
    ("dataparallel/scalar", frames(("a.py", 1, "losses.update(loss.item())"), error=SCALAR)),
    (None, frames(("a.py", 1, "torch.tensor(rows)"), error=SCALAR)),
    ("dataparallel/keyword", f"TypeError: Caught TypeError in replica 3 on device 3.\n{MISSING}"),
    (None, MISSING),
    ("dataparallel/parameters", "StopIteration: Caught StopIteration in replica 0 on device 0."),
    ("torch/type-test", "TypeError: iteration over a 0-d tensor"),
    ("transformers/batch-encodings", "AttributeError: 'str' object has no attribute 'ids'"),
    ("tensorflow/tf-keras", "TypeError: Failed to convert object of type <class 'a.MyLossScale'>"),
    ("tensorflow/compat-v1", "AttributeError: module 'tensorflow' has no attribute 'Session'"),
    (
        "tensorflow/compat-v1",
        "AttributeError: module 'tensorflow._api.v2.train' has no attribute 'Saver'",
    ),
    (None, "AttributeError: module 'tensorflow' has no attribute 'Sesion'"),
    ("python/dict-methods", "AttributeError: 'dict' object has no attribute 'has_key'"),
    ("numpy/moved", "AttributeError: `np.NaN` was removed in the NumPy 2.0 release."),
    ("scipy/removed", "NotImplementedError: `interp2d` has been removed in SciPy 1.14.0."),
    (
        "sklearn/removed",
        frames(
            ("a.py", 1, "from sklearn.datasets import load_boston"),
            error="ImportError: \n`load_boston` has been removed from scikit-learn since 1.2.",
        ),
    ),
    ("python/builtins", "NameError: name 'unicode' is not defined"),
    ("python/moved", "ImportError: No module named ConfigParser"),
    (None, "ModuleNotFoundError: No module named 'numpy'"),
    (None, "ModuleNotFoundError: No module named 'utils'"),
    (None, "AttributeError: module 'torch' has no attribute 'load'"),
    ("torch/solve", "AttributeError: module 'torch' has no attribute 'gesv'"),
    (
        "torch/symeig",
        frames(
            ("a.py", 1, "torch.symeig(a)"),
            error="RuntimeError: This function was deprecated since version 1.9 and is now removed",
        ),
    ),
    (
        "torch/renamed-keyword",
        frames(("a.py", 1, "x.cuda(async=True)"), error="SyntaxError: invalid syntax"),
    ),
    (None, frames(("a.py", 1, "x = = 1"), error="SyntaxError: invalid syntax")),
    ("torch/volatile", "a.py:3: UserWarning: volatile was removed and now has no effect."),
    (None, "a.py:3: UserWarning: volatile was removed and now has no effect.\nKeyError: 'a'"),
]


@pytest.mark.parametrize(("rule", "paste"), WITHOUT_CODE, ids=range(len(WITHOUT_CODE)))
def test_without_a_project(rule, paste, explain):
    assert explain(paste)[0] == rule


ORDINARY = [
    "torch.ones(3) + torch.ones(4)",
    "torch.ones(2, 3) @ torch.ones(2, 3)",
    "torch.ones(3).item()",
    "loss = (torch.ones(3, requires_grad=True) * 2)\nloss.backward()",
    "torch.ones(2, 3).view(4, 4)",
    "torch.ones(2)[0, 0]",
    "torch.ones(2).sum(3)",
    "torch.nn.Linear(2, 2)(torch.ones(2, dtype=torch.long))",
    "torch.nn.Linear(2, 2)()",
    "torch.nn.Lineer(2, 2)",
    "torch.load('absent.pt')",
    "from torch import tensr",
    "np.zeros(3) + np.zeros(4)",
    "np.zeros(3)['a']",
    "np.flaot(1)",
    "import utils",
    "print(totl)",
    "file.close()",
    "{'a': 1}[0]",
    "{'loss': 1}['acc']",
    "[1].keys()",
    "None.add_(1)",
    "a, b = 1, 2, 3",
    "range(2.5)",
    "{[1]: 2}",
    "1 > None",
    "1.5[0]",
    "b'a'.split('a')",
    "json.dumps(torch.ones(2))",
    "sorted([1], reversed=True)",
    "if True\n    pass",
]


@pytest.mark.parametrize("bug", ORDINARY)
def test_an_ordinary_bug_gets_no_diagnosis(bug, crash, explain, project):
    """Even in a file that has old code, and with or without that file."""
    old = "from torch.autograd import Variable\nold = lambda x: Variable(x).sum().data[0] / 2\n"
    paste = crash({"main.py": f"import json, torch, numpy as np\n{old}{bug}\n"})

    assert explain(paste)[0] is None
    (project / "main.py").unlink()
    assert explain(paste)[0] is None or "loss.backward" in bug


@pytest.mark.parametrize("rule", [r for r in all_rules() if r.errors], ids=lambda r: r.id)
def test_declared_messages_can_be_read_and_matched(rule):
    for message in rule.errors:
        lead = "a.py: " if message.startswith("error") else "" if ": " in message else "Error: "
        text = lead + message.replace("...", "X")
        # An exception that is not called an error is known only by its place under a frame.
        (failure,) = read_failures(text) or read_failures(f'  File "a.py", line 1\n    f()\n{text}')

        assert fitting_rules(failure)[rule].strength is Strength.DECLARED


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("migrate explain absent.txt", 2, "absent.txt: no such file"),
        ("head -c 9999 /dev/zero | migrate explain", 1, "no error or warning"),
        ("printf 'KeyError: \\a' | migrate explain", 1, "KeyError: \\x07"),
    ],
)
def test_bad_input(command, status, said):
    result = shell(command)

    assert result.returncode == status
    assert said in result.stdout + result.stderr
