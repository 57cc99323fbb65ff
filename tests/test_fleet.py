"""What the fleet's reports and its pull requests say."""

import json
import os
import sys
from pathlib import Path

import pytest

from cases import lay_out
from commands import OLD, shell
from mlmigrate.bulk.outcomes import RepositoryState
from mlmigrate.bulk.standing import standing_of
from test_env import wheels  # noqa: F401

BLOCKED = "import torch\ndef f(action):\n    action.reinforce(1)\n    action.reinforce(2)\n"
WARNS = "import torch, lmdb\ntorch.nn.utils.weight_norm(torch.nn.Linear(1, 1))\n"


def report():
    return json.loads(Path("out/report.json").read_text())


def test_the_fleet_names_its_blockers_and_is_never_green_unchecked(project):
    codes = {"one": BLOCKED, "two": BLOCKED + OLD, "warns": WARNS}
    lay_out(project, {f"fleet/{name}/a.py": code for name, code in codes.items()})

    ran = shell("migrate bulk fleet --out out --torch 0.3 -j1")

    one, two, warns = report()["repositories"]
    assert [row["status"] for row in (one, two, warns)] == ["manual"] * 3
    assert [row["verdict"] for row in (one, two, warns)] == ["blocked", "blocked", "unproved"]
    assert "0 failed, 2 blocked, 0 to review, 1 not run, 0 proved" in ran.stderr
    (cause,) = report()["causes"]
    assert cause["repositories"] == [one["source"], two["source"]]
    assert [(left["places"], left["first"]) for left in one["left"]] == [(2, "a.py:3")]
    assert two["title"] == "Migrate torch 0.3 to 2.14 (not run; 1 blocker left)"
    body = Path("out", two["folder"], "pull-request.md").read_text()
    assert body.startswith(f"## {two['title']}\n") and "- Runs: not checked" in body
    page = Path("out/report.html").read_text()
    assert 'class="is-proved"' not in page and "No rules for lmdb." in page


def test_a_cause_names_its_library_and_the_page_says_what_could_not_be_told(project):
    code = "from sklearn import ensemble\n"
    code += "ensemble.AdaBoostClassifier(base_estimator=None, algorithm='SAMME.R')\n"
    cell = {"cell_type": "code", "metadata": {}, "source": "Then we fit it (twice."}
    book = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4})
    files = {"a.py": code, "b.ipynb": book, "requirements.txt": "scikit-learn==0.22.1\n"}
    lay_out(project, {f"fleet/a/{name}": text for name, text in files.items()})

    shell("migrate bulk fleet --out out -j1")

    page = Path("out/report.html").read_text()
    assert "<span>sklearn: <code>algorithm</code> is gone.</span>" in page
    assert "This cell is not Python" in page


def test_the_numbers_are_proved_by_comparing_them(project):
    scripts = {"same": "print(7 / 2)\n", "varies": "import os\nprint(*os.urandom(9))\n"}
    lay_out(project, {f"fleet/{name}/main.py": code for name, code in scripts.items()})
    python = ".".join(map(str, sys.version_info[:2]))
    lay_out(project, {f"fleet/{name}/.python-version": python for name in scripts})
    lay_out(project, {"fleet/lacks/other.py": "import numpy\nnumpy.float\n"})

    ran = shell(
        f"migrate bulk fleet --out out -j1 --all --python {python}..{python} --verify main.py"
    )

    rows = {os.path.basename(row["source"]): row for row in report()["repositories"]}
    found = {name: (row["verdict"], row["checks"]["numbers"]["text"]) for name, row in rows.items()}
    assert found == {
        "same": ("proved", "same"),
        "varies": ("failed", "different"),
        "lacks": ("failed", "could not compare"),
    }, ran.stderr
    assert rows["lacks"]["changes"] == 1 and ran.returncode == 2


def test_what_does_not_install_still_gets_its_patch(project):
    lay_out(project, {"fleet/a/a.py": "import numpy\nnumpy.float\n"})

    shell("migrate bulk fleet --out out --run true --install")

    (row,) = report()["repositories"]
    assert (row["status"], row["changes"]) == ("failed", 1)
    assert row["checks"]["installs"]["passed"] is False and row["checks"]["runs"]["passed"] is None


TALLIES = {"before": {"passed": 1, "failed": 2}, "after": {"passed": 3, "failed": 0}}


@pytest.mark.parametrize(
    ("test", "run", "verdict", "tests"),
    [
        (
            "passed",
            {"executed_lines": 4, "tests": TALLIES},
            "proved",
            "3 of 3 pass (1 in the first round)",
        ),
        ("passed", {"executed_lines": None}, "unproved", "not checked"),
        (None, {}, "unproved", "not checked"),
    ],
)
def test_green_needs_a_check_that_ran(test, run, verdict, tests):
    outcome = RepositoryState("a", "repos/a", "fixed", test=test)

    standing = standing_of(outcome, {"findings": [], "run": run})

    assert (standing.verdict, standing.checks["tests"].text) == (verdict, tests)
