"""What `migrate run` tries when no rule explains a crash. Stand-ins play the large libraries."""

import sys

import pytest

from mlmigrate.runtime.running import learning
from test_run import acme, added_lines, printed, run, write  # noqa: F401 (`acme` is a fixture)

STRICT = """\
def grid(rate, shape):
    if any(type(size) is not int for size in shape):
        raise TypeError("sizes must be integers")
    return rate, shape
class Table:
    def __init__(self, rows):
        self.rows = rows
    def show(self):
        return "x" * self.rows if type(self.rows) is int else self.rows.odd
"""
KERAS = """\
class Model:
    def train(self, rows):
        if {is_new} or not rows:
            raise ValueError("Keras {major} refuses %s rows" % rows)
        return "trained"
"""
GYMNASIUM = """\
class Discrete:
    shape, n = (), 2
class Env:
    action_space = Discrete()
    def reset(self):
        return 7, {}
    def step(self, action):
        return 0, 1.0, False, True, {}
def make(name):
    return Env()
"""
PYPLOT = """\
def plot(**properties):
    for name in set(properties) - {"linewidth"}:
        raise AttributeError(f"Line2D.set() got an unexpected keyword argument {name!r}")
def savefig(path, **options):
    for name in options:
        raise TypeError(f"FigureCanvasAgg.print_png() got an unexpected keyword argument {name!r}")
"""
TRANSFORMS = """\
def Normalize(mean, std):
    def normalize(image):
        if len(mean) > 1:
            raise RuntimeError("shape [1, 2] doesn't match the broadcast shape [3, 2]")
        return "normalized"
    return normalize
"""


@pytest.fixture
def install(tmp_path):
    return lambda files: write(files, tmp_path / "site-packages")


def test_a_trial_converts_only_the_operands_that_are_refused(install):
    install({"strict.py": STRICT})
    program = "import strict\nrate = size = 2.0\nprint(strict.grid(rate,\n    (size, 3)))\n"
    result = run({"main.py": program})
    assert (result.status, result.rounds) == ("passed", 3)
    assert (added_lines(result), printed(result)[-1]) == (["(int(size), 3)))"], "(2.0, (2, 3))")
    assert result.learnt[0].evidence == "seen at run time: `size` was of type float"


def test_a_trial_does_not_change_a_value_or_mend_the_projects_own_function(install):
    install({"strict.py": STRICT})
    own = "def own(n):\n    if type(n) is float:\n        raise TypeError('no integer')\nown(2.0)\n"
    for program in ("import strict\nstrict.grid(1, [2.5])\n", own):
        result = run({"main.py": program})
        assert (result.status, added_lines(result)) == ("failed", [])


def test_an_error_whose_class_goes_by_another_name_has_its_place():
    program = "class _Own(TypeError): pass\n_Own.__name__ = 'Other'\nraise _Own('refused')\n"
    assert [problem.where for problem in run({"main.py": program}).problems] == ["main.py:3"]


def test_a_keyword_that_matplotlib_let_pass_is_respelt_or_dropped(install):
    install({"matplotlib/__init__.py": "", "matplotlib/pyplot.py": PYPLOT})
    calls = "plt.plot(LineWidth=2)\nplt.savefig('a.png', bbox='tight')\n"
    result = run({"main.py": f"import matplotlib.pyplot as plt\n{calls}"})
    assert added_lines(result) == ["plt.plot(linewidth=2)", "plt.savefig('a.png')"]


def test_an_edit_that_waits_on_the_version_is_tried_upstream_of_a_crash(install):
    install({"strict.py": STRICT})
    program = "import strict\nrows = len('abcde') / 2\ntable = strict.Table(rows)\ntable.show()\n"
    result = run({"main.py": program})
    assert (result.status, added_lines(result)) == ("passed", ["rows = len('abcde') // 2"])


def test_a_guess_that_does_not_help_leaves_nothing_behind():
    result = run({"main.py": "rows = len('abcde') / 2\nprint(rows.odd)\n"})
    assert (result.status, added_lines(result)) == ("failed", []) and result.rounds > 1


def test_a_crash_that_nothing_cures_costs_few_rounds(monkeypatch):
    """Each of the three changes of the plain command is worth leaving out for a round."""
    keys = " + ".join(f"table.has_key({number})" for number in range(3))
    files = {"main.py": f"table = eval('dict()')\nprint(({keys}).odd)\n"}
    assert run(files, ranges={"python": "2.7..3.11"}).rounds == 5  # one is a trial

    monkeypatch.setattr(learning, "_MOST_GUESSES", 2)
    result = run(files, ranges={"python": "2.7..3.11"})
    assert (result.status, result.rounds, result.withdrawn) == ("failed", 4, ())


def test_a_guess_goes_if_the_run_ends_sooner_though_it_runs_a_new_line(install):
    install({"pkg_resources.py": "import notes\nraise ImportError('it is gone')\n"})
    program = """\
import os
import pkg_resources
name = os.sep
name += "tool.py"
print(pkg_resources.resource_filename("json", name[1:]).odd)
"""
    result = run({"main.py": program, "notes.py": "size = len(__name__)\nprint(size)\n"})
    assert (result.rounds, [problem.where for problem in result.problems]) == (2, ["main.py:5"])


def test_a_crash_is_judged_by_the_versions_of_its_own_subproject():
    program = "import numpy\nprint(numpy.arange(3)[eval('[2.0]')])\n"
    new = {"new/requirements.txt": "numpy==2.0.0\n", "new/a.py": program, "new/b.py": program}
    files = {**new, "old/requirements.txt": "numpy==1.11.0\n", "old/main.py": program}
    result = run(files, ["python", "old/main.py"])
    assert (result.status, [f.path for f in result.learnt]) == ("passed", ["old/main.py"])


def test_an_error_settles_no_version_in_a_subproject_that_did_not_run():
    program = "import numpy\nrows = 'ab' * (len('abcd') / 2)\nprint(len('abc') / 2)\n"
    files = {"one/requirements.txt": "numpy==1.16.0\n", "one/main.py": program}
    files |= {"two/requirements.txt": "numpy==1.15.0\n", "two/main.py": program}
    result = run(files, ["python", "one/main.py"])
    assert (result.status, printed(result)[-1]) == ("passed", "1")
    assert {finding.path for finding in result.learnt} == {"one/main.py"}


def test_a_call_that_settles_its_signature_settles_that_of_its_siblings(install):
    install({"seaborn.py": "def barplot(data=None, *, x=None, y=None):\n    print(x, y)\n"})
    calls = "".join(f"seaborn.barplot('{x}', 'y', data=[])\n" for x in "abc")
    result = run({"main.py": f"import seaborn\n{calls}"})
    assert (result.status, result.rounds, printed(result)[-1]) == ("passed", 2, "c y")


def test_a_keyword_that_was_split_in_two_is_not_taken_for_one_of_them(install):
    install({"solver.py": "def fit(rate_in=0.0, rate_out='same'):\n    pass\n"})
    result = run({"main.py": "import solver\nsolver.fit(rate=0.1)\n"})
    assert (result.status, added_lines(result)) == ("failed", [])


def test_what_a_library_compiles_under_the_name_of_a_file_is_not_watched(install):
    made = "compile(ast.parse('def made(x): return x'), file, 'exec').co_consts[0].co_names"
    install({"compiler.py": f"import ast\ndef names(file):\n    return {made}\n"})
    result = run({"main.py": "import compiler\nprint(compiler.names(__file__))\n"})
    assert (result.rounds, printed(result)[-1]) == (1, "()")


def test_a_waiting_edit_whose_rule_names_the_error_is_the_first_guess():
    program = """\
import torch
class Shared(torch.optim.Adam):
    def prepare(self, p):
        self.state[p]["step"] = 0
        self.state[p].update(exp_avg=p.data * 0, exp_avg_sq=p.data * 0)
weight = torch.ones(1, requires_grad=True)
weight.grad = torch.ones(1)
optimizers = [Shared([weight])]
optimizers[0].prepare(weight)
half = len(optimizers) / 2
eval("optimizers[0].step(), half") if half < 1 else None
"""
    result = run({"main.py": program})
    assert (result.status, result.rounds) == ("passed", 2)
    assert added_lines(result) == ['self.state[p]["step"] = torch.tensor(0.0)']


def test_a_name_is_followed_into_a_private_module_below_the_one_that_lost_it(install):
    mask = "def to_mask():\n    return 'mask'\n"
    install({"kit/__init__.py": "", "kit/utils/__init__.py": "", "kit/utils/_mask.py": mask})
    install({"kit/plots.py": ""})
    result = run({"main.py": "from kit.utils import to_mask\nprint(to_mask())\n"})
    assert (result.status, added_lines(result)) == (
        "passed",
        ["from kit.utils._mask import to_mask"],
    )

    result = run({"main.py": "from kit.plots import to_mask as indices\n"})
    assert (result.status, result.rounds, added_lines(result)) == ("failed", 1, [])


def test_a_change_of_the_plain_command_is_taken_back_if_its_line_only_runs_without_it():
    rows = "type('Rows', (), {'has_key': len})"
    program = f"import acme\nrows = eval({rows!r})()\nprint(rows.has_key('ab'))\n"
    result = run({"main.py": program}, ranges={"python": "2.7..3.11"})
    assert (result.status, added_lines(result), printed(result)[-1]) == ("passed", [], "2")
    (left,) = result.plan.findings
    assert (left.confidence, [each.rule for each in result.withdrawn]) == ("manual", [left.rule])
    assert "the run failed with TypeError" in left.message


@pytest.mark.parametrize(
    ("rows", "status", "added"), [(1, "passed", ["import tf_keras as keras"]), (0, "failed", [])]
)
def test_what_keras_3_refuses_moves_to_tf_keras_if_that_takes_it(install, rows, status, added):
    install({"keras.py": KERAS.format(is_new=True, major=3)})
    install({"tf_keras.py": KERAS.format(is_new=False, major=2)})
    result = run({"main.py": f"import keras\nprint(keras.Model().train({rows}))\n"})
    assert (result.status, added_lines(result)) == (status, added)


def test_a_program_goes_to_gymnasium_if_what_binds_it_to_gym_is_not_run(install):
    install({"gym.py": GYMNASIUM, "gymnasium.py": GYMNASIUM})
    program = """\
import gym, numpy
for world in numpy.asarray([gym.make("A-v1")]):
    start = world.reset() + 1
    _, reward, done, _ = world.step(0)
print(start, done)
"""
    files = {
        "main.py": program,
        "show.py": "import main, roboschool\n",
    }
    result = run(files)
    assert (result.status, printed(result)[-1]) == ("passed", "8 True")
    assert "import gymnasium as gym, numpy" in added_lines(result)
    assert [f.path for f in result.plan.findings if f.confidence == "manual"] == ["show.py"]


def test_a_model_that_was_seen_is_not_taken_for_that_of_a_package_which_is_not_imported(install):
    model = "class BertModel:\n    def __call__(self, x, return_dict=True, **options):\n"
    install({"transformers.py": f"{model}        return {{}} if return_dict else (1, 2)\n"})
    program = "import transformers\nbert = eval('transformers.BertModel()')\nout = bert(1)\n"
    result = run({"main.py": f"{program}print((0,) + out)\n"})
    assert (result.status, added_lines(result)) == ("passed", ["out = bert(1, return_dict=False)"])


def test_the_size_of_a_discrete_space_is_no_longer_its_shape(install):
    install({"gymnasium.py": GYMNASIUM})
    start = "import gymnasium\nspace = gymnasium.make('A-v1').action_space\n"
    result = run({"main.py": f"{start}print(space.shape[0])\n"})
    assert (result.status, added_lines(result)) == ("passed", ["print(space.n)"])

    (problem,) = run({"main.py": f"{start}print(space.shape[1])\n"}).problems
    assert problem.kind == "unknown" and "What gymnasium gives here" in problem.explanation


def test_equal_statistics_are_shortened_once_a_grey_image_was_refused(install):
    install({"torchvision/__init__.py": "", "torchvision/transforms.py": TRANSFORMS})
    program = """\
from torchvision import transforms
steps = {"train": transforms.Normalize((0.5, 0.5, 0.5), (1, 1, 1))}
print(eval("steps")["train"](None))
"""
    result = run({"main.py": program}, (sys.executable, "main.py"))
    assert (result.status, result.rounds, printed(result)[-1]) == ("passed", 2, "normalized")
    assert added_lines(result) == ['steps = {"train": transforms.Normalize((0.5,), (1,))}']
