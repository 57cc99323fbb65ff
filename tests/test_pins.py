"""Pins that move with the code, and the old environment."""

import json
import re

import pytest

import mlmigrate
from cases import lay_out
from commands import OLD, shell
from mlmigrate import plan

BERT = "from pytorch_pretrained_bert import BertTokenizer\nprint(BertTokenizer)\n"
WHEEL = "https://download.pytorch.org/whl/cpu/torch-0.3.1-cp36-cp36m-linux_x86_64.whl"
CELL = {"cell_type": "code", "metadata": {}, "source": "!pip install -q torch=={} six\n" + OLD}


@pytest.mark.parametrize(
    ("name", "layout", "old", "new"),
    [
        ("requirements.txt", "tqdm==4.0\r\nTorch == {}  # old\r\n", "0.3.1", "2.14.1"),
        ("requirements.txt", "torch{} ; os_name == 'posix'\n", ">=0.3,<0.4", ">=2.14"),
        ("requirements.txt", "torch{}\n", ">=0.3", ">=0.3"),
        ("requirements.txt", "torch=={}\n", "0.3.*", "2.14.*"),
        ("requirements.txt", "{}\n", WHEEL, "torch==2.14.1"),
        ("setup.py", "setup(install_requires=[\n 'torch~={}',  # old\n])\n", "0.3.0", "2.14.1"),
        ("setup.cfg", "[options]\ninstall_requires =\n  six\n  torch=={}\n", "0.3.1", "2.14.1"),
        ("pyproject.toml", '[project]\ndependencies = ["torch{}"]\n', ">0.2.99,<0.4", ">=2.14"),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntorch = "^{}"\n', "0.3", "2.14"),
        ("environment.yml", "dependencies:\n- pip:\n  - torch=={}\n", "0.3.1", "2.14.1"),
    ],
)
def test_a_pin_moves_in_its_own_layout(name, layout, old, new, project):
    lay_out(project, {"a.py": OLD, name: layout.format(old).encode()})

    mlmigrate.plan(".").write()

    assert (project / name).read_bytes().decode() == layout.format(new)
    assert mlmigrate.plan(".").findings == ()


def test_utf16_stays_utf16(project):
    lay_out(project, {"a.py": OLD, "requirements.txt": "torch==0.3.1\r\n".encode("utf-16")})

    mlmigrate.plan(".").write()

    assert (project / "requirements.txt").read_bytes() == "torch==2.14.1\r\n".encode("utf-16")


def test_an_install_line_moves_with_its_notebook(project):
    book = json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4})
    lay_out(project, {"a.ipynb": book.replace("=={}", "==0.3.1")})

    mlmigrate.plan(".").write()

    expected = book.replace("=={}", "==2.14.1").replace(".data[0]", ".item()")
    assert (project / "a.ipynb").read_text() == expected


def test_a_renamed_package_is_swapped(project):
    lay_out(project, {"a.py": BERT, "requirements.txt": "pytorch_pretrained_bert  # BERT\n"})

    mlmigrate.plan(".").write()

    assert (project / "requirements.txt").read_text() == "transformers  # BERT\n"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (
            "requirements.txt",
            "tensorflow-gpu==1.14.0\nKeras==2.2.4\n",
            "tensorflow==@\ntf-keras\nKeras\n",
        ),
        (
            "setup.py",
            "setup(install_requires=['tensorflow<2'])",
            "setup(install_requires=['tf-keras', 'tensorflow>=2.22'])",
        ),
    ],
)
def test_what_a_fix_needs_is_added(name, old, new, project):
    code = "import tensorflow as tf\ny = tf.layers.dense(tf.placeholder(tf.float32, [1, 2]), 3)\n"
    lay_out(project, {"a.py": code, name: old})

    mlmigrate.plan(".", {"tensorflow": "1.14"}).write()

    assert re.fullmatch(re.escape(new).replace("@", r"2\.22\.\d+"), (project / name).read_text())


def test_a_lock_file_blocks_nothing_where_no_code_changes(project):
    lock = '[[package]]\nname = "numpy"\nversion = "1.21.0"\n'
    lay_out(project, {"a.py": "import numpy\n", "uv.lock": lock})

    assert [(f.rule, f.impact) for f in mlmigrate.plan(".").findings] == [
        ("pins/locked", "warning")
    ]


def test_lock_files_and_dockerfiles_are_reported(project):
    lock = '[[package]]\nname = "torch"\nversion = "0.3.1"\n'
    lock += '[[package]]\nname = "numpy"\nversion = "1.13.0"\n'
    files = {"uv.lock": lock, "Dockerfile": "RUN pip install torch==0.3.1"}
    lay_out(project, {"a.py": f"import numpy\n{OLD}", **files})

    plan = mlmigrate.plan(".")

    assert plan.changed_files == ("a.py",)
    assert [f.where for f in plan.findings if f.rule == "pins/locked"] == [
        "Dockerfile:1:17",
        "uv.lock:2:9",
    ]


@pytest.mark.parametrize(
    "command",
    [
        "migrate --write --ignore torch/load .",
        "migrate --write --exclude b.py .",
        "migrate --write a.py",
        "printf 'y\\nn\\ny\\n' | migrate -i .",
    ],
)
def test_a_partial_migration_keeps_the_evidence(command, project):
    lay_out(project, {"a.py": OLD, "b.py": OLD, "requirements.txt": "torch==0.3.1\n"})

    shell(command)

    assert "loss.item()" in (project / "a.py").read_text()
    assert (project / "requirements.txt").read_text() == "torch==0.3.1\n"


def test_safe_only_keeps_the_pin_of_a_likely_change(project):
    likely = "import torch\ntorch.load('net.pt').eval()\n"
    lay_out(project, {"a.py": OLD, "b.py": likely, "reqs.txt": "torch==0.3.1"})
    plan = mlmigrate.plan(".")

    safe = plan.only(fix for fix in plan.fixes if fix.confidence == "safe")

    assert "reqs.txt" in plan.changed_files
    assert "reqs.txt" not in safe.changed_files


def test_the_old_environment(project):
    code = "import bs4, torch, torchvision\n"
    lay_out(project, {"a.py": code, "requirements.txt": "torch==1.4.0\ntqdm>=4\n"})

    lines = shell("migrate pins .").stdout.splitlines()

    assert lines[0] == "# Python 3.8"
    assert "# requirements.txt:1 has torch==1.4.0" in lines
    assert {"torch==1.4.0", "torchvision==0.5.0", "tqdm>=4", "beautifulsoup4"} <= set(lines)


def test_the_old_environment_has_companions_that_fit(project):
    lay_out(project, {"a.py": "import numpy, tensorflow\n", "reqs.txt": "tensorflow==2.4.1\n"})

    printed = shell("migrate pins .").stdout

    assert "\nnumpy==1.19.5\n" in printed
    assert "\nprotobuf<3.21  #" in printed


def test_the_old_environment_says_what_cannot_be_installed(project):
    lay_out(project, {"a.py": OLD})

    assert "pytorch.org.\ntorch==0.3.1\n" in shell("migrate pins .").stdout


def test_pins_without_code():
    result = shell("migrate pins .")

    assert (result.returncode, result.stdout) == (2, "")
    assert "no Python files" in result.stderr


def test_a_recent_pin_stays_unless_the_code_has_to_change(project):
    lay_out(project, {"requirements.txt": "torch==2.13.0\n", "a.py": "import torch\n"})
    assert plan(".").findings == ()

    lay_out(project, {"a.py": "import torch\ntorch.cholesky(torch.eye(2))\n"})

    assert "pins/raise" in {fix.rule for fix in plan(".").fixes}
