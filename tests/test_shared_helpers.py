"""A helper that several files need stands once, where each of them can import it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from cases import lay_out
from commands import shell
from mlmigrate import plan
from mlmigrate.report.sarif import sarif_report

ROUNDS = "print 'rounded', round(float('2.5'))\n"
COMPARES = "print 'compared', sorted([2, 1], key=abs), map(cmp, [1], [2])\n"
MAIN = "if __name__ == '__main__':\n    pass\n"
REPOSITORY = {".git/HEAD": ""}
DEFINITION = "def round_half_away("


def tree():
    return {file.as_posix(): file.read_text() for file in sorted(Path().rglob("*.py"))}


def homes():
    return [name for name, text in tree().items() if DEFINITION in text]


def printed(command):
    done = subprocess.run([sys.executable, "-B", *command.split()], capture_output=True, text=True)
    return done.stderr or set(done.stdout.splitlines())


LAYOUTS = {
    "scripts in the root": ({"a.py": ROUNDS, "b.py": ROUNDS}, ["python_compat.py"], "a.py, -m b"),
    "scripts in one folder": (
        {"demo/a.py": ROUNDS, "demo/b.py": ROUNDS},
        ["demo/demo_python_compat.py"],
        "demo/a.py, demo/b.py",
    ),
    "scripts in two folders": (
        {"x/a.py": ROUNDS, "y/b.py": ROUNDS},
        ["x/a.py", "y/b.py"],
        "x/a.py, y/b.py",
    ),
    "scripts in two folders of a repository": (
        {"x/a.py": ROUNDS, "y/z/b.py": f"import sys\n{ROUNDS}", "c.py": ROUNDS, **REPOSITORY},
        ["python_compat.py"],
        "x/a.py, y/z/b.py, c.py, -m x.a",
    ),
    "a folder that may be shipped by itself": (
        {"x/a.py": ROUNDS, "y/b.py": ROUNDS, "y/Dockerfile": "", **REPOSITORY},
        ["x/a.py", "y/b.py"],
        "x/a.py, y/b.py",
    ),
    "a script with a variable called sys": (
        {"x/a.py": ROUNDS, "y/b.py": f"sys = 1\n{ROUNDS}", **REPOSITORY},
        ["x/a.py", "y/b.py"],
        "x/a.py, y/b.py",
    ),
    "a script and a folder that is imported": (
        {"a.py": f"import lib.b\n{ROUNDS}", "lib/b.py": ROUNDS},
        ["python_compat.py"],
        "a.py",
    ),
    "a package that is installed": (
        {
            "setup.py": "",
            "a.py": f"from lib.b import math\n{ROUNDS}",
            "lib/__init__.py": "",
            "lib/b.py": f"import math\n{ROUNDS}",
        },
        ["lib/python_compat.py"],
        "a.py, -m lib.b",
    ),
    "a module that is imported and also run": (
        {"a.py": f"import lib.b\n{ROUNDS}", "lib/__init__.py": "", "lib/b.py": ROUNDS + MAIN},
        ["a.py", "lib/b.py"],
        "a.py, lib/b.py, -m lib.b",
    ),
    "modules that are installed one by one": (
        {"setup.py": "modules = ['a', 'b']\n", "a.py": ROUNDS, "b.py": ROUNDS},
        ["a.py", "b.py"],
        "a.py",
    ),
    "the name is taken": (
        {"a.py": ROUNDS, "b.py": ROUNDS, "python_compat.py": "mine = 1\n"},
        ["a.py", "b.py"],
        "a.py",
    ),
    "one file": ({"a.py": ROUNDS, "b.py": "print 'none'\n"}, ["a.py"], "a.py"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_it_stands_once_where_every_way_of_running_finds_it(name, project):
    files, expected, commands = LAYOUTS[name]
    lay_out(project, files)

    assert plan(".").write().errors == ()

    assert homes() == expected
    for command in commands.split(", "):
        assert printed(command) == {"rounded 3.0"}
    assert plan(".").fixes == ()


@pytest.mark.parametrize(("imports", "is_shared"), [("", False), ("import b\n", True)])
def test_a_notebook_shares_only_if_it_needs_the_project_anyway(imports, is_shared, project):
    cell = {"cell_type": "code", "metadata": {}, "source": imports + ROUNDS}
    notebook = json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]})
    lay_out(project, {"a.ipynb": notebook, "b.py": ROUNDS})

    plan(".").write()

    assert ("from python_compat import" in Path("a.ipynb").read_text()) == is_shared
    assert homes() == ["python_compat.py" if is_shared else "b.py"]


TWO_HELPERS = {"a.py": ROUNDS, "b.py": ROUNDS + COMPARES, "c.py": COMPARES, ".git/HEAD": ""}


@pytest.mark.parametrize("order", [["a.py", "c.py"], ["c.py", "b.py"], ["b.py"]])
def test_stages_run_and_end_in_the_same_bytes(order, project):
    lay_out(project, TWO_HELPERS)
    undo = plan(".").write().undo_command
    at_once = tree()
    assert shell(undo).returncode == 0
    assert tree() == {name: text for name, text in TWO_HELPERS.items() if name.endswith(".py")}

    for name in order:
        plan(name).write()
        assert isinstance(printed(name), set)
    plan(".").write()

    assert tree() == at_once
    assert at_once["python_compat.py"].count("def ") == 2


@pytest.mark.parametrize("first", ["x", "y", "z"])
def test_scripts_run_from_their_own_folders_after_any_stage(first, project, monkeypatch):
    files = {"x/a.py": ROUNDS, "y/a.py": ROUNDS + COMPARES, "z/a.py": COMPARES, **REPOSITORY}
    lay_out(project, files)
    undo = plan(".").write().undo_command
    at_once = tree()
    shell(undo)

    plan(first).write()
    plan(".").write()

    assert tree() == at_once and at_once["y/a.py"].count("sys.path.append") == 1
    monkeypatch.chdir("y")
    assert printed("a.py") == {"rounded 3.0", "compared [1, 2] [-1]"}


def test_the_module_holds_only_what_the_chosen_changes_need(project):
    lay_out(project, TWO_HELPERS)
    planned = plan(".")

    assert (
        b"python_compat" not in planned.only(f for f in planned.fixes if "syntax" in f.rule).diff()
    )
    planned.only(fix for fix in planned.fixes if fix.path == "a.py").write()

    assert tree()["python_compat.py"].count("def ") == 1


def test_a_module_that_the_user_has_edited_only_grows(project):
    lay_out(project, TWO_HELPERS)
    plan("a.py").write()
    edited = tree()["python_compat.py"] + "# reviewed\n"
    lay_out(project, {"python_compat.py": edited})

    plan(".").write()

    assert tree()["python_compat.py"].startswith(edited)
    assert printed("b.py") == {"rounded 3.0", "compared [1, 2] [-1]"}


def test_a_review_shows_the_module_with_the_first_change_that_needs_it(project):
    lay_out(project, {"a.py": ROUNDS, "b.py": ROUNDS})

    review = shell("yes | migrate -i .")

    assert (review.stdout + review.stderr).count(DEFINITION) == 1
    assert homes() == ["python_compat.py"]


def test_a_fix_in_sarif_needs_no_new_file(project):
    lay_out(project, {"a.py": ROUNDS, "b.py": ROUNDS})

    assert "python_compat" not in sarif_report(plan("."), None)


def test_a_run_has_the_module_in_its_copy(project):
    lay_out(project, {"a.py": ROUNDS, "b.py": ROUNDS})

    done = shell("migrate run -- python a.py")

    assert done.returncode == 0 and "+++ b/python_compat.py" in done.stdout
    assert homes() == []


def test_the_module_does_not_date_the_project(project):
    code = "import tensorflow.contrib.slim as slim\ny = slim.batch_norm(x)\n"
    lay_out(project, {"a.py": code, "b.py": code, "requirements.txt": "tensorflow==1.15.0\n"})
    plan("a.py").write()
    assert "tf_keras" in tree()["tensorflow_compat.py"]

    plan(".").write()

    assert tree()["a.py"] == tree()["b.py"]


def test_it_is_imported_before_its_first_use_in_a_script_that_goes_on_importing(project):
    script = "from tensorflow.contrib.training import HParams\nsettings = HParams()\nimport os\n"
    lay_out(project, dict.fromkeys(["train.py", "test.py"], f"{script}print(os.sep)\n"))

    plan(".", {"tensorflow": "1.15"}).write()

    lines = (project / "train.py").read_text().splitlines()
    assert lines[:2] == ["from tensorflow_compat import HParams", "settings = HParams()"]
