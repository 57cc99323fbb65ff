"""Working out the versions that a project was written for."""

import json
import sys

import pytest

import mlmigrate
from cases import lay_out
from commands import OLD, git, shell
from mlmigrate.report.json_report import json_report
from mlmigrate.report.unchecked import not_checked

LOAD = "import torch\nmodel = torch.load('model.pt')\n"
WHEEL = "http://download.pytorch.org/whl/cu80/torch-0.3.1-cp36-cp36m-linux_x86_64.whl"


def interval(name="torch"):
    found = mlmigrate.plan(".").versions[name]
    return f"{found.earliest}..{found.source}"


def notebook(*sources):
    cells = [{"cell_type": "code", "metadata": {}, "source": source} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2})


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("requirements.txt", "tqdm\nTorch == 1.4.0  # why not\n", "1.4..1.4"),
        ("requirements.txt", "# torch==1.4.0\ntorchtext==0.3.1\n", "0.1..2.14"),
        ("requirements.txt", "torch>=1.4\n", "1.4..2.14"),
        ("requirements.txt", "torch>=1.2,<1.5\n", "1.2..1.4"),
        ("requirements.txt", "torch==1.7.1+cu110\n", "1.7..1.7"),
        ("requirements.txt", WHEEL, "0.3..0.3"),
        ("requirements.txt", "torch==1.4.0\r\n".encode("utf-16"), "1.4..1.4"),
        ("requirements/train.txt", "torch~=1.5.0\n", "1.5..1.5"),
        ("setup.py", "raise SystemExit\nsetup(install_requires=['torch==1.1.0'])\n", "1.1..1.1"),
        ("setup.cfg", "[options]\ninstall_requires =\n    torch==1.6.0\n", "1.6..1.6"),
        ("pyproject.toml", '[project]\ndependencies = ["torch==1.9.1"]\n', "1.9..1.9"),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntorch = "^1.8"\n', "1.8..1.13"),
        ("Pipfile", '[packages]\ntorch = "==1.3.1"\n', "1.3..1.3"),
        ("Pipfile.lock", '{"default": {"torch": {"version": "==1.3.1"}}}', "1.3..1.3"),
        ("poetry.lock", '[[package]]\nname = "torch"\nversion = "1.10.2"\n', "1.10..1.10"),
        ("environment.yml", "dependencies:\n  - pytorch::pytorch=0.4.1=py36_0\n", "0.4..0.4"),
        ("Dockerfile", "FROM pytorch/pytorch:1.5-cuda10.1-cudnn7-runtime\n", "1.5..1.5"),
        ("Dockerfile", "RUN pip3 install six \\\n  torch==1.2.0 && ls\n", "1.2..1.2"),
        ("README.md", "Tested with [PyTorch](https://pytorch.org) **v0.4.1**.", "0.4..0.4"),
        ("a-1.dist-info/METADATA", "Requires-Dist: torch (>=1.6.0)\n", "1.6..2.14"),
        ("README.md", "You need PyTorch 1.1 or later.", "1.1..2.14"),
        ("README.md", "Our PyTorch port reaches 0.4 BLEU.", "0.1..2.14"),
        ("old.py", "from torch.autograd import Variable as V\nV(x, volatile=True)\n", "0.1..0.3"),
        ("old.py", "import torch\ntorch.nn.Identity()\ntorch.gesv(a, b)\n", "1.1..1.1"),
        ("new.py", "import torch\ntorch.load(f, weights_only=True)\n", "1.13..2.14"),
        ("both.py", "import torch\ntry:\n torch.gesv\nexcept Exception:\n pass\n", "0.1..2.14"),
    ],
)
def test_evidence(name, text, expected, project):
    lay_out(project, {"train.py": LOAD, name: text})

    assert interval() == expected


def test_included_requirements(project):
    lay_out(project, {"a.py": LOAD, "requirements.txt": "-r base.txt", "base.txt": "torch==1.4"})

    assert interval() == "1.4..1.4"


def test_a_pin_outweighs_the_readme(project):
    lay_out(project, {"a.py": LOAD, "requirements.txt": "torch==1.4", "README": "PyTorch 0.4"})

    assert interval() == "1.4..1.4"


def test_a_readme_that_the_code_contradicts_is_ignored(project):
    lay_out(project, {"a.py": LOAD + "torch.autocast('cpu')\n", "README": "PyTorch 0.4"})

    assert interval() == "1.10..2.14"


def test_an_old_python_dates_the_libraries(project):
    lay_out(project, {"a.py": LOAD + "print 'loaded'\n"})

    assert interval() == "0.1..1.4"


def test_a_quotient_that_has_to_be_an_integer_does_not_wait_for_the_version(project):
    (project / "a.py").write_text("def halves(n):\n    return list(range(n / 2)), n / 2\n")
    (project / "requirements.txt").write_text("numpy==1.13.3\n")
    plan = mlmigrate.plan(".")

    assert plan.versions["python"].earliest.major == 2 < plan.versions["python"].latest.major
    assert b"+    return list(range(n // 2)), n / 2" in plan.diff()

    (project / "b.py").write_text("print(len('abc') / 2)\n")
    assert mlmigrate.plan(".").fixes == ()


def test_a_division_of_unknown_values_is_no_finding_in_what_may_be_python_3(project):
    lay_out(project, {"a.py": "def split(a, b):\n    return a / b\n"})
    setup = "setup(python_requires='>=2.7')\n"
    lay_out(project, {"setup.py": setup})

    planned = mlmigrate.plan(".")

    assert planned.versions["python"].earliest.major == 2
    assert planned.findings == ()
    assert [f.rule for f in mlmigrate.plan(".", {"python": "2.7"}).findings] == [
        "python/integer-division"
    ]


@pytest.mark.parametrize(("listed", "confidence"), [("2.7", "safe"), ("3.5", "manual")])
def test_a_package_for_both_pythons_keeps_its_true_division(listed, confidence, project):
    setup = f"setup(classifiers=['Programming Language :: Python :: {listed}'])\n"
    lay_out(
        project, {"setup.py": setup, "a.py": "half = 7 / 2\n", "demo.py": "import a\nprint 'a'\n"}
    )

    found = {finding.rule: finding.confidence for finding in mlmigrate.plan(".").findings}

    assert found == {"python/integer-division": confidence, "syntax/old-syntax": "safe"}


def test_the_commit_date_is_the_last_resort(project, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2019-06-01T12:00:00")
    lay_out(project, {"a.py": LOAD})
    git("init"), git("add", "."), git("commit", "-m", "first")
    assert interval() == "0.1..1.1"

    lay_out(project, {"b.py": "from torch import functional, symeig\n"})
    assert interval() == "0.1..1.1"

    lay_out(project, {"requirements.txt": "torch==1.8.0"})
    assert interval() == "1.8..1.8"


def test_a_straddled_silent_change_is_reported_with_the_flag(project):
    lay_out(project, {"a.py": LOAD, "requirements.txt": "torch>=1.0\n"})

    (finding,) = mlmigrate.plan(".").findings

    assert (finding.rule, finding.confidence) == ("torch/load", "manual")
    assert "--torch VERSION" in finding.message


def test_current_code_gets_no_edit(project):
    lay_out(project, {"a.py": LOAD, "requirements.txt": "torch==2.14.1\n"})

    assert mlmigrate.plan(".").findings == ()


def test_a_forgotten_file_does_not_date_a_large_project(project):
    lay_out(project, {"old.py": OLD} | {f"new{n}.py": LOAD for n in range(10)})

    assert mlmigrate.plan(".").changed_files == ("old.py",)


def test_subprojects_differ(project):
    pins = {"old/requirements.txt": "torch==1.4.0", "new/requirements.txt": "torch==2.14.1"}
    book = notebook("!pip install torch==1.1.0", LOAD)
    lay_out(project, {"old/a.py": LOAD, "new/a.py": LOAD, "b.ipynb": book, **pins})

    report = json.loads(shell("migrate --format json .").stdout)

    found = {path: own["torch"]["from"] for path, own in report["subprojects"].items()}
    assert found == {"b.ipynb": "1.1", "new": "2.14", "old": "1.4"}
    assert {f["path"] for f in report["findings"] if f["rule"] == "torch/load"} == {
        "b.ipynb",
        "old/a.py",
    }


def test_a_notebooks_kernel_outranks_the_readme(project):
    book = json.loads(notebook("rows = len('abc')\nshare = rows / 2\n"))
    lay_out(project, {"a.ipynb": json.dumps(book), "README.md": "It needs Python 2.7.\n"})
    assert b"rows // 2" in mlmigrate.plan(".").diff()

    book["metadata"] = {"kernelspec": {"display_name": "Python 3", "name": "python3"}}
    lay_out(project, {"a.ipynb": json.dumps(book)})
    assert mlmigrate.plan(".").findings == ()


def test_an_example_that_imports_the_project_is_dated_with_it(project):
    example = {"demo/requirements.txt": "torch\n", "demo/run.py": "import net\n" + LOAD}
    lay_out(project, {"net.py": OLD, **example})

    assert mlmigrate.plan(".").changed_files == ("demo/run.py", "net.py")


def test_the_summary_gives_the_evidence(project):
    lay_out(project, {"a.py": OLD})

    assert "a.py:3 uses loss.data[0]" in shell("migrate .").stderr


def test_a_range_runs_its_pack_alone_unless_all(project):
    lay_out(project, {"a.py": OLD + "from pytorch_transformers import BertModel\nBertModel\n"})

    alone, every = (shell(f"migrate --torch 0.3 {flag} .") for flag in ("", "--all"))

    assert "from transformers" not in alone.stdout
    assert "transformers: --all adds them" in alone.stderr
    assert "+from transformers import BertModel" in every.stdout


def test_to_env_reads_an_environment_without_importing(project, tmp_path):
    shell(f"{sys.executable} -m venv --without-pip {tmp_path}/env")
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    lay_out(site, {"torch-1.4.0+cpu.dist-info/METADATA": "", "torch.py": "raise SystemExit"})
    lay_out(project, {"a.py": OLD + LOAD, "json.py": "raise SystemExit"})

    report = json.loads(shell(f"migrate --to-env {tmp_path}/env/bin/python --format json .").stdout)

    assert report["versions"]["torch"]["to"] == "1.4"
    assert "torch/load" not in [finding["rule"] for finding in report["findings"]]


def test_to_env_names_a_bad_python():
    result = shell("migrate --to-env absent/python .")

    assert result.returncode == 2
    assert "absent/python" in result.stderr


MEAN = "def mean(words):\n    return len(''.join(words)) / len(words)\n"


@pytest.mark.parametrize(
    ("readme", "counts"),
    [
        ("Tested with Python 2.7.", True),
        ("Needs Python 2.7 (Python 3 is not supported).", True),
        ("* [Python 2.7](https://example.org/not/here.py)", True),
        ("Python 2.7 is not supported.", False),
        ("It doesn't run on Python 2.7 any more.", False),
        ("We dropped Python 2.7.", False),
        ("The official evaluation script needs Python 2.7.", False),
        ("The code in legacy/ is for Python 2.7.", False),
        ("It was ported from Python 2.7.", False),
    ],
)
def test_prose_counts_only_for_this_code_and_is_never_proof(readme, counts, project):
    lay_out(project, {"a.py": MEAN, "README.md": readme})

    assert [fix.confidence for fix in mlmigrate.plan(".").fixes] == (["likely"] if counts else [])


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("print 'x'\n", "2.7..2.7"),
        ("{}.has_key(1)\n", "2.7..2.7"),
        ("class A:\n    def has_key(self, key):\n        return self.has_key(key)\n", "3.6..3.6"),
    ],
)
def test_code_outranks_prose(code, expected, project):
    lay_out(project, {"a.py": code, "README.md": "Use Python 3.6."})

    assert interval("python") == expected


@pytest.mark.parametrize(
    ("readme", "expected"),
    [
        ("Runs on Python 2.7 or 3.6.", "3.6..3.6"),
        ("Tested with Python 3.5 and Python 2.7.", "3.5..3.5"),
        ("Prepare the data with Python 2.7. Train with Python 3.6.", "2.7..3.6"),
    ],
)
def test_code_for_both_pythons_is_read_as_the_later(readme, expected, project):
    lay_out(project, {"a.py": MEAN, "README.md": readme})

    assert interval("python") == expected


@pytest.mark.parametrize(
    ("others", "is_edited"),
    [
        ({"old.py": "print 'x'\n"}, False),
        ({"old.py": "import a\nprint 'x'\n"}, True),
        ({"old.py": "print 'x'\n", "older.py": "print 'y'\n"}, True),
    ],
)
def test_a_stray_script_dates_only_itself(others, is_edited, project):
    lay_out(project, {"a.py": MEAN, **others, "old.py": others["old.py"] + MEAN})

    divided = {f.path for f in mlmigrate.plan(".").fixes if f.rule == "python/integer-division"}

    assert divided == ({"a.py", "old.py"} if is_edited else {"old.py"})


BY_CLASS = """def f(x):
    if isinstance(x, torch.Tensor):
        return {of_tensor}
    elif isinstance(x, numpy.number):
        return x.item()
"""


@pytest.mark.parametrize(
    ("code", "is_torch"),
    [
        ("numpy.load('a').item()", False),
        ("x = numpy.ones(1)\nx.item()", False),
        ("def f(x):\n    return x.item() if isinstance(x, numpy.number) else x", False),
        (BY_CLASS.format(of_tensor="x.tolist()"), False),
        (BY_CLASS.format(of_tensor="x.item()"), True),
        ("x = torch.ones(1)\nx.item()", True),
        ("def f(loss):\n    return loss.item()", True),
    ],
)
def test_another_librarys_method_does_not_date_torch(code, is_torch, project):
    lay_out(project, {"a.py": f"import numpy, torch\n{code}\n"})

    assert interval().startswith("0.4" if is_torch else "0.1")


def test_an_open_version_holds_back_no_edit_that_is_right_throughout(project):
    lay_out(project, {"a.py": "import torch\nflat = torch.ones(2, 3).t().eq(1).view(-1)\n"})

    assert [fix.rule for fix in mlmigrate.plan(".").fixes] == ["torch/view"]


@pytest.mark.parametrize(
    ("more", "rules"), [("", ["python/pickle-encoding"]), ("pickle.dump(faces, out)\n", [])]
)
def test_only_a_pickle_from_elsewhere_gets_its_encoding_under_either_python(more, rules, project):
    code = "import pickle, torch\nfaces = pickle.load(open('faces.pkl', 'rb'))\n" + more
    lay_out(project, {"a.py": code, "requirements.txt": "torch==0.4.1\n"})

    assert [fix.rule for fix in mlmigrate.plan("a.py").fixes if "pickle" in fix.rule] == rules


RESIZE = "from PIL import Image\nImage.open('a.png').resize((2, 2))\n"
HALVING = "words = ['a', 'b', 'c']\nhalf = len(words) / 2\n"


def commit_on(day, files, project, monkeypatch):
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_DATE", f"{day}T12:00:00")
    lay_out(project, files)
    git("init"), git("add", "."), git("commit", "-m", day)


def begin_in(year, code, project, monkeypatch):
    for day in range(1, 4):
        commit_on(f"{year}-06-0{day}", {"a.py": f"{code}# {day}\n"}, project, monkeypatch)


def test_a_pin_that_was_raised_after_the_last_work_leaves_the_version_open(project, monkeypatch):
    code = "import torch\ndef warp(x, grid):\n    return torch.nn.functional.grid_sample(x, grid)\n"
    commit_on(
        "2019-06-01", {"a.py": code, "requirements.txt": "torch==1.1.0"}, project, monkeypatch
    )
    commit_on("2023-01-10", {"requirements.txt": "torch==1.13.1"}, project, monkeypatch)

    assert interval() == "1.1..1.13"
    assert [f.line for f in mlmigrate.plan(".").findings if "align_corners" in f.message] == [3]

    commit_on("2023-01-11", {"a.py": f"{code}# tried\n"}, project, monkeypatch)
    assert interval() == "1.13..1.13"


def waiting_and_unlikely():
    report = json.loads(json_report(mlmigrate.plan("."), None))
    waiting = [found["rule"] for found in report["findings"] if found["waits_on"]]
    return waiting, [found["rule"] for found in report["unlikely"]]


def test_a_later_commit_to_the_readme_does_not_date_the_code(project, monkeypatch):
    commit_on("2019-06-01", {"a.py": LOAD}, project, monkeypatch)
    commit_on("2023-06-01", {"README.md": "Cite us."}, project, monkeypatch)

    assert interval() == "0.1..1.1"


def test_what_went_long_before_the_commits_is_listed_as_not_checked(project, monkeypatch):
    begin_in(2020, RESIZE, project, monkeypatch)

    assert waiting_and_unlikely() == ([], ["pillow/resize-filter"])
    assert (
        "`pillow/resize-filter` would apply at `a.py:2` to code for an old pillow. That is "
        "unlikely here, as the code was worked on until 2020-06-02 or later; "
        "`--all --pillow VERSION` settles it."
    ) in not_checked(mlmigrate.plan("."))


@pytest.mark.parametrize("doubt", ["late fix", "imported", "shallow", "old name"])
def test_a_history_that_cannot_tell_leaves_the_finding(doubt, project, monkeypatch):
    if doubt == "imported":
        commit_on("2020-09-01", {"a.py": RESIZE}, project, monkeypatch)
    else:
        begin_in(2019 if doubt == "late fix" else 2022, RESIZE, project, monkeypatch)
    if doubt == "late fix":
        commit_on("2024-07-01", {"b.py": ""}, project, monkeypatch)
    if doubt == "shallow":
        commit_on("2022-07-01", {"b.py": ""}, project, monkeypatch)
        git("clone", "--depth=3", project.as_uri(), "clone")
        monkeypatch.chdir("clone")
    if doubt == "old name":  # too few files to date the project
        lay_out(project, {f"{n}.py": "import PIL\n" for n in range(12)})
        lay_out(project, {"b.py": "import a, PIL\nprint(PIL.VERSION)\n"})

    assert waiting_and_unlikely() == (["pillow/resize-filter"], [])


@pytest.mark.parametrize(
    ("other", "is_unlikely"),
    [
        ("print('a', 1)", True),
        ("name = 'é'", True),
        ("# coding: utf-8\nname = 'é'", False),
        ("from __future__ import print_function\nprint('a', 1)", False),
        ("print('a', unichr(2))", False),
    ],
)
def test_a_habit_of_python_3_makes_python_2_unlikely(other, is_unlikely, project, monkeypatch):
    commit_on("2017-06-01", {"a.py": HALVING, "b.py": other}, project, monkeypatch)

    assert waiting_and_unlikely()[is_unlikely] == ["python/integer-division"]


def test_a_row_is_dated_by_its_own_release(project, monkeypatch):
    code = "from sklearn import ensemble, manifold\n"
    code += "ensemble.RandomForestClassifier()\nmanifold.TSNE()\n"
    begin_in(2021, code, project, monkeypatch)
    commit_on("2024-07-01", {"b.py": ""}, project, monkeypatch)

    assert waiting_and_unlikely() == (["sklearn/old-default"], ["sklearn/old-default"])


@pytest.mark.parametrize(("year", "others"), [(2019, 0), (2022, 0), (2022, 12)])
def test_an_import_that_only_python_2_finds_is_never_unlikely(year, others, project, monkeypatch):
    lay_out(project, {"nets/__init__.py": "from deep import *\n", "nets/deep.py": ""})
    lay_out(project, {f"other{n}.py": "" for n in range(others)})
    begin_in(year, "import nets\nprint('a', 1)\n", project, monkeypatch)

    assert waiting_and_unlikely() == (["python/relative-import"], [])


def test_async_as_a_name_does_not_make_a_share_an_integer_division(project):
    code = "hits, total = len('a'), len('ab')\naccuracy = hits / total\nf(async=True)\n"
    lay_out(project, {"a.py": code})

    plan = mlmigrate.plan(".")

    assert not plan.errors
    assert "python/integer-division" not in {found.rule for found in plan.findings}

    assert "python/integer-division" not in {found.rule for found in mlmigrate.plan(".").findings}


def test_a_release_that_was_long_gone_when_work_began_is_ruled_out(project, monkeypatch):
    begin_in(2022, RESIZE, project, monkeypatch)

    assert interval("pillow") == "7.1..9.1"
    assert "its history begins on 2022-06-01" in mlmigrate.plan(".").versions["pillow"].evidence
    assert waiting_and_unlikely() == ([], [])


def test_code_that_was_only_put_into_git_may_be_of_any_age(project, monkeypatch):
    commit_on("2022-06-01", {"a.py": RESIZE}, project, monkeypatch)

    assert interval("pillow") == "2.0..9.1"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"environment.yml": "dependencies:\n  - python=3.8\n"}, "1.4"),
        ({"b.py": "import torchvision\ntorchvision.models.resnet18(weights=None)\n"}, "1.12"),
    ],
)
def test_a_new_neighbour_rules_out_old_releases(files, expected, project):
    lay_out(project, {"a.py": LOAD, **files})

    assert interval().startswith(f"{expected}..")


XRANGE = "total = sum(xrange(3))\n"


@pytest.mark.parametrize(
    ("files", "is_python_2"),
    [
        ({"b.py": XRANGE, "c.py": "import cPickle\n"}, True),
        ({"b.py": XRANGE, "p/__init__.py": "from m import *\n", "p/m.py": ""}, True),
        ({"b.py": XRANGE}, False),
        ({"b.py": XRANGE, "c.py": XRANGE + "print('a', 1)\n"}, False),
        ({"b.py": XRANGE, "c.py": XRANGE + "import six\n"}, False),
        ({"b.py": XRANGE, "c.py": XRANGE, "README": "Needs Python 3."}, False),
    ],
)
def test_old_names_in_several_files_settle_python_2(files, is_python_2, project):
    lay_out(project, {"a.py": HALVING, "x.py": "", "y.py": "", "z.py": "", **files})

    assert (interval("python") == "2.7..2.7") == is_python_2


@pytest.mark.parametrize(
    ("readme", "expected"),
    [
        ("- Python 3\n", "3.0..3.13"),
        ("Needs python 2.\\* or python 3.\\*", "3.0..3.13"),
        ("Supports Python 2/3. We used Python 2.7.", "3.0..3.13"),
        ("![](https://img.shields.io/badge/python-3.7-blue.svg)", "3.7..3.7"),
        ("Open the data with Python 2.", "2.7..3.13"),
        ("1. Install Python\n2. Train\n3. Test", "2.7..3.13"),
    ],
)
def test_a_readme_may_name_only_the_dialect(readme, expected, project):
    lay_out(project, {"a.py": MEAN, "README.md": readme})

    assert interval("python") == expected


def test_the_last_release_that_a_readme_names_is_the_likely_one(project):
    readme = "Made with PyTorch 0.4.1. Tested with PyTorch 1.3."
    lay_out(project, {"a.py": "import torch\ntorch.nn.BatchNorm1d(2)\n", "README.md": readme})

    assert waiting_and_unlikely() == ([], ["torch/batch-norm-init"])


@pytest.mark.parametrize("is_connected", [False, True])
def test_an_old_spelling_speaks_only_for_connected_files(is_connected, project, monkeypatch):
    lay_out(project, {"old.py": "import a\n" * is_connected + OLD})
    lay_out(project, {f"{n}.py": "import torch\n" for n in range(12)})  # so that it dates nothing
    code = "import torch\ntorch.nn.functional.upsample(x, 2, mode='bilinear')\n"
    begin_in(2019, code, project, monkeypatch)

    assert ("torch/align-corners" in waiting_and_unlikely()[0]) == is_connected


def test_an_old_spelling_beside_a_newer_one_is_a_leftover(project, monkeypatch):
    code = "import torch\ntorch.autograd.Variable(x, volatile=flag)\ntorch.nn.BatchNorm1d(2)\n"
    begin_in(2020, f"{code}torch.nn.functional.gelu(x)\n", project, monkeypatch)

    assert waiting_and_unlikely() == ([], ["torch/batch-norm-init"])


@pytest.mark.parametrize(("kernel", "is_unlikely"), [("python3", True), ("python2", False)])
def test_a_kernel_of_python_3_makes_python_2_unlikely(kernel, is_unlikely, project):
    cell = {"cell_type": "code", "source": HALVING, "metadata": {}, "outputs": []}
    book = {"nbformat": 4, "metadata": {"kernelspec": {"name": kernel}}, "cells": [cell]}
    lay_out(project, {"a.ipynb": json.dumps(book)})

    assert waiting_and_unlikely()[is_unlikely] == ["python/integer-division"]


@pytest.mark.parametrize(
    ("name", "text", "is_unlikely"),
    [
        (".travis.yml", 'python:\n  - "2.7"\n  - "3.4"\n', True),
        (".travis.yml", 'python:\n  - "2.7"\n# python: 3.4\n', False),
        (".github/workflows/ci.yml", "python-version: [2.7, 3.6]\n", True),
        ("tox.ini", "envlist = py27,py34\n", True),
        ("README.md", "Tested on Python 2.7.\n\nTested on Python 3.5.\n", True),
    ],
)
def test_a_project_that_also_runs_on_python_3(name, text, is_unlikely, project):
    code = f"{HALVING}print(map(len, words))\n"
    lay_out(project, {"a.py": code, "setup.cfg": "", name: text})

    assert waiting_and_unlikely()[is_unlikely] == ["python/integer-division", "python/lists"]


def test_what_would_only_tidy_does_not_wait(project):
    code = "import torch\ndef wrap(x):\n    return torch.autograd.Variable(x.float())\n"
    lay_out(project, {"a.py": code + "wrap(torch.load('x', weights_only=True))\n", "b.py": OLD})

    assert [f.rule for f in mlmigrate.plan(".").findings if f.path == "a.py" and f.waits_on] == []


def test_a_waiting_finding_says_that_its_line_is_older_than_the_change(project, monkeypatch):
    commit_on("2019-06-01", {"a.py": RESIZE}, project, monkeypatch)
    commit_on(
        "2020-06-01", {"a.py": f"{RESIZE}Image.open('b').resize(size)\n"}, project, monkeypatch
    )

    evidence = [finding.evidence for finding in mlmigrate.plan(".").findings]

    assert evidence == ["the line dates from 2019-06-01, before pillow 7.0", ""]


@pytest.mark.parametrize(("folder", "expected"), [("docker", "0.2..0.2"), ("vendored", "1.2..1.2")])
def test_an_image_that_came_with_a_subfolder_s_code_dates_nothing_else(folder, expected, project):
    files = {"a.py": f"{LOAD}import vendored.b\n", "vendored/b.py": LOAD}
    image = {f"{folder}/Dockerfile": "FROM python\nRUN pip install torch==0.2.0\n"}
    lay_out(project, {**files, **image, "README.md": "It needs PyTorch 1.2.\n"})

    assert interval() == expected


def test_an_open_version_does_not_hold_back_the_unwrapping_of_a_variable(project):
    code = "from torch.autograd import Variable\ndef wrap(x):\n    return Variable(x)\n"
    lay_out(project, {"a.py": code, "requirements.txt": "torch>=0.3\n"})

    mlmigrate.plan(".").write()

    assert (project / "a.py").read_text().endswith("    return x.detach()\n")


def test_gates_that_may_have_been_hard_move_a_project_to_tf_keras(project):
    code = "from keras.layers.recurrent import LSTM\nlayer = LSTM(8)\n"
    lay_out(project, {"a.py": code, "requirements.txt": "tensorflow>=1.4,<2.3\n"})

    plan = mlmigrate.plan(".")
    plan.write()

    assert (project / "a.py").read_text() == "from tf_keras.layers import LSTM\nlayer = LSTM(8)\n"
    assert "tensorflow/recurrent-defaults" in {f.rule for f in plan.findings if f.waits_on}


@pytest.mark.parametrize(("is_committed", "is_edited"), [(True, False), (False, True)])
def test_a_committed_pyc_of_python_3_leaves_the_dialect_open(is_committed, is_edited, project):
    scripts = dict.fromkeys(("a.py", "b.py"), "import half\nprint half.HALF\n")
    lay_out(
        project, {**scripts, "half.py": "HALF = 1 / 2\n", "__pycache__/half.cpython-36.pyc": ""}
    )
    git("init")
    git("add", "--force", "." if is_committed else "half.py")

    mlmigrate.plan(".").write()

    assert ("//" in (project / "half.py").read_text()) == is_edited
