"""`migrate run`. A tiny library stands in for a real one wherever torch is not the point."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pexpect
import psutil
import pytest

import mlmigrate
from commands import BIN, environment
from mlmigrate.cli.main import run as main
from mlmigrate.runtime import processes
from mlmigrate.runtime.logs import Log
from mlmigrate.runtime.running import workers
from wheels import make_wheel

ACME = {
    "acme/__init__.py": """\
def scale(values, *, factor=1, label=""):
    return [value * factor for value in values]
def fit(data, num_steps=1):
    assert num_steps > 0, "no steps"
    return num_steps
def train(*data, verbose=False, **options):
    return fit(data, **options)
class Base:
    def __init__(self, batch_size=1):
        self.batch_size = batch_size
    def is_ready(self):
        return True
def decompose(series, weights=None, period=None, vector_size=1, skip_header=False):
    return series, period, vector_size
def layer(units=1, **options):
    if options:
        raise ValueError(f"Unrecognized keyword arguments: {options}")
    return units
def pairs():
    return [(7, 2), (__import__("pathlib").Path("a"), "b")]
def compiled(function):
    code = function.__code__
    frame = f'File "{code.co_filename}", line {code.co_firstlineno + 1}, in f  *'
    raise TypeError(f"in user code:\\n\\n    {frame}\\n        x\\n\\n    KeyError: 'inner'")
""",
    "acme/files.py": "def read():\n    return 'text'\ndef size():\n    return 4\n",
    "acme/io.py": "",
    "acme/_solver.py": "def _step():\n    return 'stepped'\n",
    "outdated.py": "raise TypeError('made for another acme')\n",
}
PYTHON_2 = """\
import json
sizes = json.loads('{"rows": 7, "steps": 2, "last": 1.5}')
print sizes["rows"] / sizes["steps"]
print sizes["last"] / sizes["steps"]
"""


def write(files, folder=Path()):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def acme(tmp_path, monkeypatch):
    write(ACME, tmp_path / "site-packages")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    monkeypatch.setenv("PATH", environment()["PATH"])
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def run(files, command=("python", "main.py"), **settings):
    """Every run also shows that the user's files stay as they are."""
    write(files)
    before = snapshot()
    result = mlmigrate.run(command, **settings)
    assert snapshot() == before
    return result


def added_lines(result):
    lines = result.plan.diff().decode().splitlines()
    return [line[1:].strip() for line in lines if line[:1] == "+" and line[:3] != "+++"]


def printed(result):
    return result.log.read_text().splitlines()


def is_alive(pid):
    """A process that has been killed takes a moment to go."""
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(500):
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return False
            time.sleep(0.01)
        return True
    return False


def test_the_command_prints_one_report_and_echoes_the_program(capfd):
    write({"main.py": PYTHON_2})
    assert main(["run", "--format", "json", "--write", "--", "python", "main.py"]) == 0
    out, err = capfd.readouterr()
    report = json.loads(out)["run"]
    assert (report["status"], report["rounds"]) == ("passed", 2)
    assert (report["changed_lines"], report["executed_lines"]) == (2, 2)
    (learnt,), (harmless,) = report["learnt"], report["harmless"]
    assert (learnt["line"], learnt["confidence"], harmless["line"]) == (3, "likely", 4)
    assert learnt["evidence"].startswith('seen at run time: `sizes["rows"]` was of type int')
    assert "Round 1\n3.5\n0.75\n" in err
    assert "Round 2\n3\n0.75\n" in err
    assert 'print(sizes["rows"] // sizes["steps"])' in Path("main.py").read_text()


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["--", "no-such-program"],
        ["--link", "nowhere", "--", "true"],
        ["--install", "--to-env", "python", "--", "true"],
        ["--to-env", "no-such-python", "--", "true"],
        ["--batches", "0", "--", "true"],
    ],
)
def test_bad_usage(words):
    assert main(["run", *words]) == 2


def test_a_caller_that_did_not_run_keeps_a_division_open():
    code = """\
import json, sys
def half(x):
    return x / 2
print half(json.loads("7"))
if sys.argv[1:]:
    print half(json.loads(sys.argv[1]))
"""
    result = run({"main.py": code})
    assert (result.rounds, result.learnt, result.harmless) == (1, (), ())
    assert (result.changed_lines, result.executed_lines) == (2, 1)


def test_an_option_that_may_be_a_float_next_time_is_not_taken_for_an_integer():
    code = """\
import argparse, json
parser = argparse.ArgumentParser()
parser.add_argument("--p", type=float, default=1)
print json.loads("1") / parser.parse_args().p
"""
    result = run({"main.py": code})
    assert (result.status, result.learnt) == ("passed", ())


def test_an_error_settles_an_open_version_also_for_lines_that_raise_none():
    code = "words = ['a', 'b', 'c']\nprint(len(words) / 2)\nprint(words[len(words) / 2])\n"
    result = run({"main.py": code, "requirements.txt": "numpy==1.15.4\n"})
    assert (result.status, printed(result)[-2:]) == ("passed", ["1", "b"])
    assert str(result.plan.versions["python"].source) == "2.7"


def test_an_edit_that_waits_on_the_version_is_tried_at_a_crash_that_no_rule_names():
    code = "words = ['a', 'b', 'c']\nprint({1: 'one'}[len(words) / 2])\n"
    result = run({"main.py": code, "requirements.txt": "numpy==1.15.4\n"})
    assert (result.status, printed(result)[-1]) == ("passed", "one")


def test_live_objects_give_repairs_also_for_calls_that_have_not_run():
    code = """\
import acme
from acme.io import read
class Model(acme.Base):
    def __init__(self):
        super().__init__(batchSize=2)
def unused():
    return acme.fit([], n_steps=5)
print(acme.scale([1], 3), read(), Model().batch_size)
print(acme.fit([], n_steps=4, verbose=True, cache=None))
"""
    result = run({"main.py": code})
    assert added_lines(result) == [
        "from acme.files import read",
        "super().__init__(batch_size=2)",
        "return acme.fit([], num_steps=5)",
        "print(acme.scale([1], factor=3), read(), Model().batch_size)",
        "print(acme.fit([], num_steps=4))",
    ]
    assert (result.status, printed(result)[-2:]) == ("passed", ["[3] text 2", "4"])
    assert {finding.confidence for finding in result.learnt} == {"likely"}


def test_a_keyword_is_repaired_where_the_library_hands_it_on():
    result = run({"main.py": "import acme\nprint(acme.train([], verbose=True, n_steps=4))\n"})
    assert added_lines(result) == ["print(acme.train([], verbose=True, num_steps=4))"]
    assert (result.status, printed(result)[-1]) == ("passed", "4")


def test_a_keyword_gets_the_one_parameter_that_is_akin_to_it_or_missing():
    code = """\
import acme
print(acme.decompose(observed=[1], freq=7, size=3, n_jobs=2), acme.layer(num_units=5, verbose=1))
"""
    result = run({"main.py": code})
    assert added_lines(result) == [
        "print(acme.decompose(series=[1], period=7, vector_size=3), acme.layer(units=5))"
    ]
    assert printed(result)[-1] == "([1], 7, 3) 5"


def test_members_several_imported_names_and_a_bundled_package_are_followed():
    code = """\
import acme
from acme.text import read, size
from acme.externals import json
model = acme.Base()
def unused(other):
    return model.isReady(), other.isReady()
print(model.isReady(), json.dumps([read(), size()]))
"""
    result = run({"main.py": code})
    assert "return model.is_ready(), other.isReady()" in added_lines(result)
    assert (result.status, printed(result)[-1]) == ("passed", 'True ["text", 4]')


def test_an_error_that_a_library_quotes_is_placed_in_the_function_that_it_compiled():
    code = "import acme\ndef step():\n    return 1\nacme.compiled(step)\n"
    (problem,) = run({"main.py": code}).problems
    assert (problem.error, problem.where) == ("KeyError: 'inner'", "main.py:3")


def test_an_error_that_is_printed_in_colour_is_still_repaired():
    code = """\
import acme, sys
sys.excepthook = lambda kind, error, _: print(f"\\x1b[31m{kind.__name__}\\x1b[39m: {error}")
acme.fit([], n_steps=2)
"""
    assert run({"main.py": code}).status == "passed"


def test_what_was_seen_to_be_a_dict_has_its_view_listed():
    result = run({"main.py": "import json\nprint(json.loads('{\"a\": 7}').values()[0])\n"})
    assert (result.status, result.rounds, printed(result)[-1]) == ("passed", 2, "7")


def test_a_module_that_was_made_private_is_followed():
    result = run({"main.py": "from acme.solver import _step\nprint(_step())\n"})
    assert added_lines(result) == ["from acme._solver import _step"]
    assert (result.status, printed(result)[-1]) == ("passed", "stepped")


def test_a_package_that_cannot_be_imported_is_named():
    (problem,) = run({"main.py": "import outdated\n"}).problems
    assert problem.explanation.startswith("`outdated` is installed, but cannot be imported.")


def test_of_several_changes_only_the_one_that_leads_to_a_crash_is_withdrawn():
    code = PYTHON_2 + 'share = sizes["steps"] / sizes["rows"]\nprint 1.0 / share\n'
    result = run({"main.py": code})
    assert (result.status, printed(result)[-3]) == ("passed", "3")
    assert [[finding.line for finding in each] for each in (result.learnt, result.withdrawn)] == [
        [3],
        [5],
    ]


def test_a_change_that_fails_on_later_values_is_withdrawn_though_the_run_got_further():
    code = """\
import acme
for rows, steps in acme.pairs():
    print rows / steps
    acme.fit([], n_steps=1)
print "done"
"""
    result = run({"main.py": code})
    assert (result.status, [finding.line for finding in result.withdrawn]) == ("passed", [3])


def test_a_repair_that_gets_no_further_is_withdrawn():
    result = run({"main.py": "import acme\nacme.fit([], n_steps=0)\n"})
    assert (result.status, result.rounds, added_lines(result)) == ("failed", 2, [])
    assert [finding.rule for finding in result.withdrawn] == ["run/repair"]
    assert "n_steps" in result.problems[0].error


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("print(1.0 / 0)", "bug"),
        ("(lambda num_steps: 0)(1); own(n_steps=1)", "bug"),
        ("open('data/train.csv')", "missing-data"),
        ("import not_installed", "missing-package"),
        ("acme.fit([], shuffle=False)", "unknown"),
        ("acme.fit([], num_stpes=1)", "unknown"),
        ("acme.scale([1], 'a label')", "unknown"),
        ("acme.decompose([], header=True)", "unknown"),
        ("acme.decompose(seris=[])", "unknown"),
    ],
)
def test_what_is_no_migration_is_named_and_gets_no_edit(statement, kind):
    result = run({"main.py": f"import acme\ndef own(num_steps): pass\n{statement}\n"})
    assert (result.status, result.rounds, added_lines(result)) == ("failed", 1, [])
    assert [(problem.kind, problem.where) for problem in result.problems] == [(kind, "main.py:3")]


def test_a_shell_script_a_module_and_a_spawned_child():
    code = """\
import multiprocessing, acme
def work(steps):
    return acme.fit([], n_steps=steps)
if __name__ == "__main__":
    open("checkpoint", "w").write("overwritten")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.map(work, [2]))
"""
    script = "mkdir out && PYTHONPATH=$LIBRARY python -m app.main"
    files = {"app/main.py": code, "checkpoint": "precious", "go.sh": script}
    result = run(files, ["env", f"LIBRARY={os.environ['PYTHONPATH']}", "sh", "go.sh"])
    assert (result.status, printed(result)[-1]) == ("passed", "[2]")


@pytest.mark.parametrize("worker", ["multiprocessing.Process", "threading.Thread"])
def test_a_worker_that_dies_is_a_failure_though_the_program_exits_with_0(worker):
    code = f"""\
import multiprocessing, threading, acme
def work():
    print(acme.fit([], n_steps=2))
    print(1 / 0)
if __name__ == "__main__":
    worker = {worker}(target=work)
    worker.start()
    worker.join()
"""
    result = run({"main.py": code})
    assert (result.status, [finding.line for finding in result.learnt]) == ("failed", [3])
    assert [(problem.kind, problem.where) for problem in result.problems] == [("bug", "main.py:4")]


def test_a_program_that_waits_for_a_dead_worker_is_ended(monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_BETWEEN_LOOKS", 0.05)
    code = """\
import queue, threading
def work():
    raise ValueError("\\n    This message starts on a line of its own.")
threading.Thread(target=work).start()
queue.Queue().get()
"""
    result = run({"main.py": code})
    assert (result.status, [problem.where for problem in result.problems]) == (
        "failed",
        ["main.py:3"],
    )


def test_pytest_has_all_its_failures_taken_together():
    tests = """\
import acme, pytest
def test_wrong():
    assert acme.fit([]) == 2
@pytest.mark.parametrize("steps", [1, 2])
def test_fit(steps):
    assert acme.fit([], n_steps=steps) == steps
def test_scale():
    assert acme.scale([1], 2) == [2]
def test_caught():
    with pytest.raises(TypeError):
        acme.Base(batchSize=1)
"""
    result = run({"test_it.py": tests}, ["pytest", "-q", "--tb=no"])
    assert (result.rounds, result.tests_before, result.tests_after) == (2, (1, 4), (4, 1))
    assert [finding.line for finding in result.learnt] == [6, 8]
    assert [(p.kind, p.where, p.tests) for p in result.problems] == [("bug", "test_it.py:3", 1)]


def test_the_cells_of_a_notebook_are_watched_as_a_kernel_compiles_them():
    cells = [{"cell_type": "code", "source": [line]} for line in PYTHON_2.splitlines()]
    kernel = """\
import json, linecache
for number, cell in enumerate(json.load(open("a.ipynb"))["cells"]):
    name, source = f"/kernel/{number}.py", "".join(cell["source"])
    linecache.cache[name] = len(source), None, source.splitlines(True), name
    exec(compile(source, name, "exec"))
"""
    notebook = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)
    result = run({"a.ipynb": notebook}, ["python", "-c", kernel])
    assert [(finding.cell, finding.line) for finding in result.learnt] == [(3, 1)]
    assert printed(result)[-2:] == ["3", "0.75"]


def test_a_watched_program_sees_itself_as_it_is():
    code = '''\
"""The docstring."""
from __future__ import annotations
import inspect, sys
def f(x: Undefined):
    """Its own."""
    total = 0
    for n in range(1000):
        total += (y := n) and y
    yield total, sorted(locals())
print(__doc__, f.__doc__, *f(1), len(inspect.getsource(f)), sys.argv, __spec__)
sys.exit(3)
'''
    result = run({"main.py": code})
    plain = subprocess.run([sys.executable, "main.py"], capture_output=True, text=True)
    assert (result.status, printed(result)) == ("failed", plain.stdout.splitlines())


def test_a_program_that_cannot_bear_the_probe_runs_without_it():
    code = "def f(): len([])\nnames = f.__code__.co_names\nassert names == ('len',), names\n"
    result = run({"main.py": code})
    assert (result.status, result.rounds, result.executed_lines) == ("passed", 2, None)


def test_a_timeout_is_no_pass():
    assert run({}, ["sleep", "600"], timeout=0.1).status == "timeout"


def test_a_timeout_keeps_what_was_learnt_and_ends_workers_that_left_the_group(monkeypatch):
    """The clock jumps once the worker has started, so that the test need not wait."""
    start = "subprocess.Popen(['sleep', '600'], start_new_session=True)"
    waiting = f"import subprocess\nworker = {start}\nprint 'worker', worker.pid\nworker.wait()\n"
    started, clock = [], time.monotonic

    def echo(log, chunk):
        started.extend(map(int, re.findall(rb"worker (\d+)\n", chunk)))

    monkeypatch.setattr(Log, "write", echo)
    monkeypatch.setattr(
        processes, "time", SimpleNamespace(monotonic=lambda: clock() + 1000 * len(started))
    )
    result = run({"main.py": PYTHON_2 + waiting}, timeout=600)
    assert (result.status, [finding.line for finding in result.learnt]) == ("timeout", [3])
    assert len(started) == 2
    assert not any(map(is_alive, started))


def test_ctrl_c_ends_the_process_group_and_keeps_what_was_learnt():
    waiting = "import subprocess\nchild = subprocess.Popen(['sleep', '600'])\nprint child.pid\n"
    write({"main.py": f"{PYTHON_2}{waiting}child.wait()\n"})
    words = [BIN / "migrate", "run", "--", "python", "main.py"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(words, text=True, preexec_fn=listen, **pipes) as process:
        child = next(line.strip() for line in process.stderr if line.strip().isdigit())
        process.send_signal(signal.SIGINT)
        diff = process.communicate()[0]
    assert process.returncode == 130
    assert '+print(sizes["rows"] // sizes["steps"])' in diff
    assert not is_alive(int(child))


def test_a_review_offers_what_the_run_has_learnt_with_its_evidence():
    write({"main.py": PYTHON_2})
    words = ["run", "-i", "--", "python", "main.py"]
    child = pexpect.spawn(str(BIN / "migrate"), words, env=environment(), encoding="utf-8")
    child.expect("1 of 2.*Make this change")
    child.send("y")
    child.expect("2 of 2.*seen at run time.*Make this change")
    child.send("y")
    child.expect("Harmless in this run.*What now")
    child.send("n")
    child.expect(pexpect.EOF)
    assert child.wait() == 0
    assert 'print(sizes["rows"] // sizes["steps"])' in Path("main.py").read_text()


def test_install_takes_a_fresh_clone_to_a_running_project(tmp_path, monkeypatch):
    make_wheel(tmp_path, "mine", "1.0")
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    offline = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    for name, value in {**offline, "UV_NO_CONFIG": "1", "UV_PYTHON_DOWNLOADS": "never"}.items():
        monkeypatch.setenv(name, value)
    files = {"main.py": f"import mine\n{PYTHON_2}", "requirements.txt": "mine\n"}
    assert [problem.kind for problem in run(files).problems] == ["missing-package"]
    result = run(files, install=True)
    assert (result.status, printed(result)[-2:]) == ("passed", ["3", "0.75"])


@pytest.mark.parametrize("release", ["3.8", "3.13"])
def test_the_probe_runs_on_another_python(release):
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    python = next(pyenv.glob(f"versions/{release}.*/bin/python"), None)
    if python is None:
        pytest.skip(f"pyenv has no Python {release}")
    tried = "import collections\nrows = [0]\nrows[:1] = list(collections.deque('ab', 1e0))[0:1]\n"
    code = f"{PYTHON_2}import acme\nprint acme.fit([], n_steps=4)\n{tried}print rows\n"
    result = run({"main.py": code}, to_env=python)
    assert (result.status, printed(result)[-4:]) == ("passed", ["3", "0.75", "4", "['b']"])


def test_silent_hazards_and_short_epochs_on_real_torch():
    code = """\
import pickle
import torch
from torch.utils.data import DataLoader

def load(value):
    return pickle.loads(pickle.dumps(value))

class Beams(torch.utils.data.Dataset):
    def __len__(self):
        return 100
    def __getitem__(self, index):
        return load(torch.LongTensor([7])) / 2

picks, labels = load(torch.ones(3, 1)), load(torch.ones(3))
print((picks - labels).numel())
words = {0: "the", 1: "cat"}
print([words.get(token) for token in load(torch.LongTensor([1, 0]))])
print([batch.tolist() for batch in DataLoader(Beams(), num_workers=1)])
"""
    result = run({"main.py": code}, ranges={"torch": "0.1"}, batches=2)
    assert printed(result)[-3:] == ["3", "['cat', 'the']", "[[[3]], [[3]]]"]
    assert (result.status, result.rounds, result.was_cut) == ("passed", 2, True)
    assert any("`picks` had shape (3, 1)" in finding.evidence for finding in result.learnt)


def test_crashes_on_real_torch_are_cured_together_and_in_siblings_that_have_not_run():
    tests = """\
import pickle
import numpy as np
import torch
import torch.nn.functional as F

def load(value):
    return pickle.loads(pickle.dumps(value))

def test_strides():
    assert load(torch.eye(2, 3).t()).view(-1).tolist() == [1, 0, 0, 1, 0, 0]

def test_weight():
    x, ratio = torch.ones(2), pickle.loads(pickle.dumps(np.float64(3)))
    assert 0.9 < F.binary_cross_entropy_with_logits(x, x, pos_weight=ratio) < 1

def test_truth():
    bias = pickle.loads(pickle.dumps(torch.nn.Linear(2, 2).bias))
    assert ("biased" if bias else "plain") == "biased"

def test_mask(again=False):
    mask = pickle.loads(pickle.dumps(torch.tensor([1, 0], dtype=getattr(torch, "uin" + "t8"))))
    assert torch.ones(2).masked_fill(mask, 0).tolist() == [0, 1]
    if again:
        torch.zeros(2).masked_select(mask)

def test_default():
    given = pickle.loads(pickle.dumps(torch.ones(2)))
    assert len(given or []) == 2

def test_condition():
    is_allocated = load(torch.ones(2)) or not load([])
    assert is_allocated is True
"""
    result = run({"test_it.py": tests}, ["pytest", "-q", "--tb=no"], ranges={"torch": "0.1"})
    assert (result.rounds, result.tests_before, result.tests_after) == (2, (0, 6), (6, 0))
    assert sorted((finding.line, finding.rule) for finding in result.learnt) == [
        (10, "torch/view"),
        (14, "torch/pos-weight"),
        (18, "torch/truth-value"),
        (22, "torch/byte-mask"),
        (24, "torch/byte-mask"),
        (28, "torch/truth-value"),
        (31, "torch/truth-value"),
    ]
    assert result.executed_lines == result.changed_lines - 2  # one is a docstring


def test_values_that_pass_through_one_helper_are_told_apart():
    tests = """\
import pickle, random
import numpy as np, pandas as pd, scipy.sparse, torch
from sklearn.preprocessing import MaxAbsScaler

def load(value):
    return pickle.loads(pickle.dumps(value))

def first(total):
    return total.data[0]

def test_scalar():
    assert first(load(torch.tensor(2.0))) == 2 if load(True) else first({"not": "run"}.get(0))

def test_scalars():
    assert torch.cat(load([torch.tensor(1.0), torch.ones(1)])).tolist() == [1, 1]

def test_total():
    total = load(torch.tensor(1.0))
    total += load(torch.ones(1))
    assert total == 2

def test_weight():
    weight = load(torch.nn.Parameter(torch.ones(2)))
    weight[0] = 0
    assert weight.tolist() == [0, 1]

def test_set():
    assert random.sample(load({7}), 1) == [7]

def test_sparse():
    assert load(scipy.sparse.eye(1).tocsr()).A.tolist() == [[1]]

def test_bools():
    assert (-load(np.ones(1) > 0)).tolist() == [False]

def test_store():
    returns = np.zeros_like(load([0.0, 0.0]))
    for step, last in enumerate([0.5, load(np.ones((1, 1)))]):
        returns[step] = last * 2
    assert returns.tolist() == [1, 2]

def test_series():
    assert load(pd.Index([1]))[:, None].tolist() == [[1]]

def test_position():
    kinds = [np.array([1, 2]), pd.Series([2, 1], [1, 0]), pd.Series([1, 2], ['a', 'b'])]
    assert [values[0] for values in load(kinds)] == [1, 1, 1]

def test_reduction():
    assert np.shape(np.max(load(pd.DataFrame([[1, 2]])))) == (2,)

def test_column_names():
    frame = load(pd.DataFrame({'a': [2], 0: [4]}))
    assert MaxAbsScaler().fit_transform(frame).tolist() == [[1, 1]]
"""
    ranges = {"torch": "0.3", "python": "2.7", "numpy": "1.11", "scipy": "1.0", "pandas": "0.23"}
    ranges |= {"sklearn": "0.19"}
    result = run({"test_it.py": tests}, ["pytest", "-q", "--tb=no"], ranges=ranges)
    assert (result.problems, result.tests_after) == ((), (12, 0))
    assert result.tests_before == (0, 12)


def test_numbers_that_are_written_as_text_can_be_read_back():
    code = """\
import ast, pickle
import numpy as np
notes = {"best": pickle.loads(pickle.dumps(np.float64(1)))}
text = str(notes)
print(ast.literal_eval(text))
"""
    result = run({"main.py": code, "requirements.txt": "numpy==1.18.5\n"})
    assert (result.status, printed(result)[-1]) == ("passed", "{'best': 1.0}")


def test_only_a_list_that_was_seen_to_be_ragged_becomes_objects():
    code = """\
import json
import numpy as np
rows = np.array([row for row in json.loads("[[1], [2, 3]]")])
square = np.array([row for row in json.loads("[[1], [2]]")])
np.save("rows.npy", rows)
print(np.load("rows.npy").shape, square.dtype)
"""
    result = run({"main.py": code, "requirements.txt": "numpy==1.15.4\n"})
    assert [finding.rule for finding in result.learnt] == ["numpy/ragged", "numpy/allow-pickle"]
    assert printed(result)[-1] == "(2,) int64"


def test_bulk_runs_each_repository():
    write({"fleet/good/main.py": PYTHON_2, "fleet/bad/main.py": "1 / 0\n"})
    Path("list").write_text("fleet/good\nfleet/bad\n")
    assert main(["bulk", "list", "--out", "out", "--run", "python main.py"]) == 2
    bad, good = json.loads(Path("out/report.json").read_text())["repositories"]
    assert (bad["test"], good["test"]) == ("failed", "passed")
    assert '"rows"] // sizes' in Path("out", good["folder"], "changes.patch").read_text()
    assert "ZeroDivisionError" in Path("out", bad["folder"], "test.log").read_text()


def test_bulk_runs_from_python():
    write({"fleet/one/main.py": PYTHON_2})
    (row,) = mlmigrate.run_bulk("fleet", "out", "python main.py", {"python": "2.7"})
    assert row["test"] == "passed"
    assert '"rows"] // sizes' in Path("out", row["folder"], "changes.patch").read_text()
    assert Path("fleet/one/main.py").read_text() == PYTHON_2
    with pytest.raises(mlmigrate.UsageError, match="nowhere does not exist"):
        mlmigrate.run_bulk("nowhere", "out", "true")


def test_an_error_that_a_launcher_prints_in_colour_keeps_its_place():
    launcher = """\
import runpy
try:
    runpy.run_path("main.py")
except KeyError as error:
    raise SystemExit(f"\\x1b[31mKeyError\\x1b[39m: {error}")
"""
    result = run({"main.py": "sizes = {}\nsizes['rows']\n"}, ["python", "-c", launcher])
    assert [problem.where for problem in result.problems] == ["main.py:2"]


def test_a_cure_is_withdrawn_if_its_error_stays():
    code = "import random\nexec('hash = tuple')\nrandom.seed(eval('1, 2'))\n"
    result = run({"main.py": code}, ranges={"python": "3.6"})
    assert (result.status, result.learnt) == ("failed", ())
    assert [finding.rule for finding in result.withdrawn] == ["python/random-seed"]
