"""A requirement file moves as a whole, in each of its formats."""

import json
import subprocess
import sys

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

import mlmigrate
from cases import lay_out
from commands import OLD, shell
from mlmigrate.packs.installed import installed_packs
from mlmigrate.pins import ties, wheels
from mlmigrate.pins.packages import known_packages

FLOAT = "import numpy as np\nx = np.float(1)\n"
BERT = "from pytorch_pretrained_bert import BertTokenizer\nprint(BertTokenizer)\n"


def migrated(project, code, text, name="requirements.txt", ranges=None):
    """The file afterwards, and the findings about pins."""
    lay_out(project, {"a.py": code, name: text})
    plan = mlmigrate.plan(".", ranges)
    assert plan.write().errors == ()
    assert mlmigrate.plan(".", ranges).fixes == ()
    findings = [finding for finding in plan.findings if finding.rule.startswith("pins/")]
    return (project / name).read_bytes().decode(), findings


def pins_in(text):
    return {found.name: found.specifier for found in map(Requirement, text.splitlines())}


def test_the_packages_that_go_with_torch_move_with_it(project):
    old = "torch==1.4.0\ntorchvision==0.5.0\ntorchaudio==0.4.0\ntorchtext==0.5.0\ntqdm==4.30.0\n"

    text, (raised,) = migrated(project, OLD, old)

    assert text.splitlines()[:2] == ["torch==2.14.1", "torchvision==0.29.1"]
    assert "0.4.0" not in pins_in(text)["torchaudio"]
    assert text.endswith("\ntqdm==4.30.0\n") and "torchtext" not in text
    assert (raised.line, raised.confidence) == (1, "likely")


def test_a_package_that_was_left_behind_is_reported(project):
    old = "torch==1.4.0\ntorch-scatter==2.0.4\n"

    text, (_, doubt) = migrated(project, OLD + "import torch_scatter\n", old)

    assert text.endswith("\ntorch-scatter==2.0.4\n")
    assert (doubt.rule, doubt.line) == ("pins/unsettled", 2)


@pytest.mark.parametrize(
    ("code", "old", "staying"),
    [
        (
            "import transformers\n",
            "transformers==3.0.2 tokenizers==0.8.1rc1 huggingface-hub==0.0.8",
            "",
        ),
        (
            "import tensorflow\n",
            "tensorflow-gpu==1.15.0 tensorflow-estimator==1.15.1 gast==0.2.2 numpy==1.18.1",
            "",
        ),
        (
            FLOAT,
            "numpy==1.18.1 numba==0.48.0 llvmlite==0.31.0 matplotlib==3.1.3 scikit-learn==0.22.1",
            "",
        ),
        (
            FLOAT,
            "numpy==1.18.1 enum34==1.1.6 pkg-resources==0.0.0 sklearn==0.0",
            "click==7.0 chardet==3.0.4",
        ),
        (
            OLD,
            "torch==2.0.1 nvidia-cudnn-cu11==8.5.0.96 sympy==1.12 typing-extensions==4.5.0",
            "jinja2==3.1.2",
        ),
    ],
)
def test_no_pin_is_left_that_cannot_stay(code, old, staying, project):
    lines = [*old.split(), *staying.split()]

    text, _ = migrated(project, code, "\n".join(lines) + "\n")

    assert set(text.splitlines()) & set(lines) == set(staying.split())
    pins = pins_in(text)
    for name, versions in pins.items():
        for exact in (Version(c.version) for c in versions if c.operator == "=="):
            for needed in known_packages().requirements_of(name, exact):
                pinned = [c.version for c in pins.get(needed.name, ()) if c.operator == "=="]
                assert all(number in needed.specifier for number in pinned), (name, needed)


def test_moving_an_imported_package_without_a_pack_is_said(project):
    _, (raised,) = migrated(project, FLOAT + "import lxml\n", "numpy==1.18.1\nlxml==4.3.0\n")

    assert raised.confidence == "likely"
    assert "use of lxml was not checked" in raised.message


def test_a_library_whose_version_another_dictates_is_freed(project):
    text, (_,) = migrated(project, "import tensorflow, h5py\n", "tensorflow==2.3.1\nh5py==2.10.0\n")

    assert text.endswith("\nh5py\n")


def test_addresses_share_one_finding_and_unknown_pins_another(project):
    others = "git+https://example.org/acme.git@v1\nacme-tools==0.1\n"
    others += "https://example.org/more/archive/master.zip\n"

    _, (_, built, unknown) = migrated(project, FLOAT, f"numpy==1.18.1\n{others}")

    assert built.line == 2 and "source code, and not as wheels: acme, more." in built.message
    assert unknown.line == 3 and "still install: acme-tools." in unknown.message


@pytest.mark.parametrize(
    ("repository", "line"),
    [
        ("huggingface/transformers.git@0a1b2c3d#egg=transformers", "transformers==5.27.1"),
        ("arogozhnikov/einops", "einops"),
        ("huggingface/transformers.git@some-feature", None),
        ("stranger/transformers.git", None),
        ("arogozhnikov/einops#subdirectory=docs", None),
    ],
)
def test_a_repository_gives_way_only_to_its_makers_release(repository, line, project):
    old = f"-e git+https://github.com/{repository}"

    text, _ = migrated(project, FLOAT + "import transformers\n", f"numpy==1.18.1\n{old}\n")

    assert text.splitlines()[1] == (line or old)


def test_the_old_environment_is_one_that_the_code_has_not_outgrown(project):
    code = "import torchvision\nfrom torch.cuda.amp import autocast\nautocast()\n"
    lay_out(project, {"a.py": code, "requirements.txt": "torch==1.4.0\ntorchvision==0.5.0\n"})

    lines = shell("migrate pins .").stdout.splitlines()

    assert {"torch==1.6.0", "torchvision==0.7.0"} <= set(lines)


def test_a_package_without_data_is_reported(project):
    text, (_, doubt) = migrated(project, FLOAT, "numpy==1.18.1\nloose\nacme-tools==0.1\n")

    assert text.endswith("\nloose\nacme-tools==0.1\n")
    assert (doubt.confidence, doubt.line) == ("manual", 3)
    assert ": acme-tools." in doubt.message


def test_a_library_that_the_run_leaves_out_keeps_its_pin_and_is_reported(project):
    old = "torch==0.3.1\nnumpy==1.13.0\n"

    text, (_, doubt) = migrated(project, OLD + FLOAT, old, ranges={"torch": "0.3"})

    assert text == "torch==2.14.1\nnumpy==1.13.0\n"
    assert (doubt.rule, doubt.line) == ("pins/unsettled", 2)


def test_a_project_that_is_up_to_date_keeps_its_pins(project):
    old = "torch==2.14.1\nlxml==4.9.3\nacme==1\n"

    assert migrated(project, "import torch\n", old) == (old, [])


@pytest.fixture
def wheel_data(monkeypatch):
    """Made-up packages, in the place of the generated data on wheels."""
    rows = {"late": ["1.0..1.1 2.0.."], "never": ["-"], "chumpy": ["-"], "distance": ["-"]}
    rows["lagging"] = ["2.0..", "3.0..", "-"]
    rows |= {"g2p-en": ["1.0.."], "strict": ["1.0.."], "easy": ["1.0.."], "pymcubes": ["-"]}
    rows["pydotplus"] = rows["wget"] = ["-"]
    tied = {"g2p-en": ["2.1\tdistance"], "strict": ["1.0\tnumpy<1.20", "2.0"], "easy": ["2.0"]}
    tied["patched"] = ["1.0.2\tnumpy<1.20", "2.0"]
    monkeypatch.setattr(wheels, "_rows", lambda: rows)
    monkeypatch.setattr(ties, "_rows", lambda: tied)
    wheels._spans.cache_clear()
    yield
    wheels._spans.cache_clear()


@pytest.mark.parametrize(("old", "new"), [("==1.1", "==1.1"), ("==1.5", ">=2.0"), ("<1", ">=1.0")])
def test_a_pin_without_a_wheel_moves_to_a_later_release_with_one(old, new, project, wheel_data):
    text, _ = migrated(project, FLOAT, f"numpy==1.18.1\nlate{old}\n")

    assert text.endswith(f"\nlate{new}\n")


def test_the_pins_are_for_the_newest_python_that_has_their_wheels(project, wheel_data):
    text, (_, doubt) = migrated(
        project, FLOAT + "import lagging\n", "numpy==1.18.1\nlagging==1.0\n"
    )

    assert text.endswith("\nlagging>=3.0\n")
    assert doubt.line == 2 and "so the pins are for Python 3.12" in doubt.message


def test_a_file_that_names_its_python_gets_that_one(project, wheel_data):
    layout = "dependencies:\n- python={}\n- pip:\n  - lagging{}\n"
    old = layout.format("3.6", "==1.0")

    text, (raised,) = migrated(project, FLOAT + "import lagging\n", old, "environment.yml")

    assert text == layout.format("3.12", ">=3.0")
    assert "On Python 3.13, pip would have to build lagging" in raised.message


def test_a_pin_does_not_fall_back_to_an_ancient_wheel(project):
    text, (_, doubt) = migrated(project, OLD + "import dgl\n", "torch==1.4.0\ndgl==0.4.2\n")

    assert "0.1.3" not in pins_in(text)["dgl"] and "2.1.0" not in pins_in(text)["dgl"]
    assert "the pins are for Python 3.11" in doubt.message


def test_a_python_that_the_user_chose_is_kept(project, wheel_data):
    ranges = {"python": "3.6..3.13", "numpy": "1.18"}
    old = "numpy==1.18.1\nlagging==1.0\n"

    text, (_, doubt) = migrated(project, FLOAT + "import lagging\n", old, ranges=ranges)

    assert text.endswith("\nlagging>=3.0\n")
    assert "lagging has no wheel for Python 3.13" in doubt.message


def test_only_a_build_that_may_take_a_compiler_is_a_finding_of_its_own(project, wheel_data):
    code, others = FLOAT + "import never, g2p_en\n", "never==1.0\ng2p-en\n"

    text, (raised, never) = migrated(project, code, f"numpy==1.18.1\n{others}")

    assert text.endswith(others)
    assert "never has no wheel" in never.message and "may take a compiler" in never.message
    assert "builds distance (for g2p-en) from source, which takes no compiler" in raised.message


@pytest.mark.parametrize(
    ("package", "files", "stays"),
    [
        ("never", {}, False),
        ("never", {"b.py": "import a, helpers.x\n", "helpers/x.py": ""}, False),
        ("never", {"b.py": "import whatever\n"}, True),  # which may be its module
        ("never", {"scripts/run.sh": "never --help\n"}, True),
        ("pymcubes", {"b.py": "import whatever\n"}, False),
        ("pymcubes", {"b.py": "__import__('mcubes')\n"}, True),
        ("chumpy", {}, True),
        ("pygobject", {"b.py": "import whatever\n"}, False),
        ("pygobject", {"b.py": "import gi\n"}, True),
        ("wget", {"get.sh": "wget data.zip\n"}, False),  # which is not that package
        ("wget", {"get.sh": "python -m wget data.zip\n"}, True),
        ("wget", {"b.py": "def get():\n    import wget\n"}, True),
        ("pydotplus", {}, False),
        ("pydotplus", {"b.py": "plot_model(net)\n"}, True),  # Keras imports it for that
    ],
)
def test_a_package_without_wheels_goes_if_nothing_uses_it(
    package, files, stays, project, wheel_data
):
    lay_out(project, files)

    text, (raised, *_) = migrated(project, FLOAT, f"numpy==1.18.1\n{package}\n")

    assert (package in text) is stays
    assert raised.confidence == ("safe" if stays else "likely")


def test_a_file_for_developers_keeps_what_no_code_imports(project, wheel_data):
    text, _ = migrated(project, FLOAT, "numpy==1.18.1\nnever\n", "requirements-docs.txt")

    assert text.endswith("\nnever\n")


def test_a_release_that_refuses_the_new_library_moves(project, wheel_data):
    text, (_,) = migrated(project, FLOAT, "numpy==1.18.1\nstrict==1.0\neasy==1.0\n")

    assert text.endswith("\nstrict>=1.0\neasy==1.0\n")


def test_what_was_written_for_conda_is_put_right_for_pip(project):
    assert migrated(project, OLD, "python==3.6.12\npytorch==0.3.1\n")[0] == "torch==2.14.1\n"


def test_a_freeze_lets_go_of_what_the_code_does_not_use(project, wheel_data):
    going = [*(f"helper{number}==1.0" for number in range(8)), "never==1.0", "promise==2.3"]
    staying = ["PyAcme==1.0", "by-name==1.0", "chumpy==0.70", "click==7.0"]
    lines = ["numpy==1.18.1", "easy==1.0", "jupyterlab==1.0", *going, *staying]
    code = FLOAT + "import acme, other\nprint('by-name')\n"

    text, (raised, *_) = migrated(project, code, "\n".join(lines))

    assert text.splitlines()[1:] == ["easy>=1.0", "jupyterlab>=1.0", *staying]
    assert "so they may follow the rest: easy and jupyterlab." in raised.message
    assert "Put one back if it is where the code gets other from." in raised.message
    assert raised.confidence == "likely"


@pytest.mark.parametrize(
    ("imports", "stay"),
    [
        ("", False),
        ("import kit\n", True),  # which may need the other one
        ("import whatever\n", True),
        ("import pycocotools\n", True),
    ],
)
def test_a_freeze_lets_go_of_repositories_only_if_none_can_be_in_use(imports, stay, project):
    sources = [f"-e git+https://example.org/{name}.git@0a1b#egg={name}" for name in ("kit", "more")]
    lines = ["numpy==1.18.1", *(f"helper{number}==1.0" for number in range(10)), *sources]

    text, (raised, *_) = migrated(project, FLOAT + imports, "\n".join(lines))

    assert text.splitlines()[1:] == (sources if stay else [])
    assert raised.confidence == "likely"


def test_a_metric_that_is_loaded_by_name_keeps_its_package(project):
    code = FLOAT + "import evaluate\nevaluate.load('rouge')\n"

    text, (raised, *_) = migrated(project, code, "numpy==1.18.1\nrouge_score==0.1.2\n")

    assert text.endswith("\nrouge_score==0.1.2\n") and "builds rouge-score" in raised.message


def test_a_compiled_package_without_data_on_its_wheels_loses_its_pin(project, wheel_data):
    text, (raised,) = migrated(
        project, FLOAT + "import marisa_trie\n", "numpy==1.18.1\nmarisa-trie==1.2"
    )

    assert text.endswith("\nmarisa-trie>=1.2") and "marisa-trie was not checked" in raised.message


def test_a_package_that_came_from_elsewhere_is_said_to(project):
    _, (_, doubt) = migrated(project, FLOAT, "numpy==1.18.1\nen_core_web_sm==2.1.0\n")

    assert doubt.line == 2 and "Install it with `python -m spacy download`" in doubt.message


def test_python_s_own_modules_are_no_requirements(project):
    text, _ = migrated(project, FLOAT + "import pickle\n", "numpy==1.18.1\npickle\n")

    assert text == "numpy==2.4.6\n"


def test_hydra_and_omegaconf_move_together(project):
    old = "numpy==1.18.1\nhydra-core==1.1.1\nomegaconf==2.1.1\n"

    text, (raised,) = migrated(project, FLOAT + "import hydra\n", old)

    assert text.endswith("\nhydra-core>=1.3\nomegaconf>=2.2,<2.4\n")
    assert "antlr4-python3-runtime (for hydra-core and omegaconf)" in raised.message


def test_a_wildcard_that_pip_now_refuses_is_put_right(project):
    text, _ = migrated(project, FLOAT, "numpy~=1.18.*\nclick>=7.0.*\ntqdm~=4.30.*\n")

    assert text == "numpy==2.4.*\nclick>=7.0\ntqdm==4.30.*\n"


def test_what_will_not_install_is_reported_though_no_pin_moves(project, wheel_data):
    code = FLOAT + "import never\n"

    text, (doubt,) = migrated(project, code, "numpy\nnever\n", ranges={"numpy": "1.18"})

    assert text == "numpy\nnever\n" and "never has no wheel" in doubt.message


def test_a_later_patch_stands_in_for_a_release_without_data(project, wheel_data):
    text, _ = migrated(project, FLOAT, "numpy==1.18.1\npatched==1.0.1\n")

    assert text.endswith("\npatched>=1.0.1\n")


def test_a_fix_of_python_itself_adds_what_it_needs(project):
    code = (
        FLOAT
        + "from distutils.version import LooseVersion\nLooseVersion('1') < LooseVersion('2')\n"
    )

    assert migrated(project, code, "numpy==1.18.1\n")[0] == "numpy==2.4.6\npackaging\n"


@pytest.mark.parametrize(("channels", "lines"), [("pytorch", [2]), ("pytorch, conda-forge", [])])
def test_a_conda_channel_that_has_ended_is_reported(channels, lines, project):
    old = f"channels: [{channels}]\ndependencies: [pytorch=1.4.0]\n"

    _, (_, *doubts) = migrated(project, OLD, old, "environment.yml")

    assert [doubt.line for doubt in doubts if "conda-forge" in doubt.message] == lines


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- pytorch=0.3.1=py36_0", "- pip\n- pip:\n  - torch==2.14.1"),
        (
            "  - pytorch::pytorch 0.3.1\n  - torchvision  # too\n  - cpuonly\n  - pip\nname: x\n",
            "  - pip\n  - pip:\n    - torch==2.14.1\n    - torchvision\nname: x\n",
        ),
        (
            "- pip:  # ours\r\n    - six\r\n- pytorch>=0.3\r\n",
            "- pip:  # ours\r\n    - torch>=0.3\r\n    - six\r\n",
        ),
        ("- pytorch=0.3.1\n- pip:\n  - torch==0.3.1\n", "- pip:\n  - torch==2.14.1\n"),
        ("- pytorch=0.3.1\n- pip:\n  - enum34==1.1\n", "- pip:\n  - torch==2.14.1\n"),
    ],
)
def test_torch_leaves_conda_for_the_pip_section(old, new, project):
    text, (_,) = migrated(project, OLD, f"dependencies:\n{old}", "environment.yml")

    assert text.removeprefix("dependencies:\n").rstrip() == new.rstrip()


def test_another_file_s_line_does_not_stand_in_for_this_one_s(project):
    lay_out(project, {"setup.py": "setup(install_requires=['torch', 'psycopg2-binary'])\n"})
    old = "dependencies:\n- pytorch=0.3.1\n- pip:\n  - psycopg2==2.7\n"

    text, _ = migrated(project, OLD, old, "environment.yml")

    assert text.endswith("- pip:\n  - torch==2.14.1\n  - psycopg2-binary\n")


def test_conda_is_not_asked_for_a_release_that_it_may_lack(project):
    code = FLOAT + "import pandas, tqdm\n"
    old = "dependencies:\n- numpy==1.18.1\n- pandas=1.0.1\n- tqdm=4.32.1\n"

    text, _ = migrated(project, code, old, "environment.yml")

    assert text == "dependencies:\n- numpy=2.4\n- pandas>=3.0\n- tqdm>=4.32.1\n"


def test_a_conda_export(project):
    old = """\
name: old  # ours
dependencies:
  - _libgcc_mutex=0.1=main
  - click=7.1.2=py_0
  - cudatoolkit=10.1
  - ffmpeg=4.0=hcdf2ecd_0
  - numpy=1.18.5=py36ha1c710e_0
  - numpy-base=1.18.5=py36hde5b4d6_0
  - pip=20.2.2=py36_0
  - conda-forge::python=3.6.10=h7579374_2
  - x264=1!152.20180806=h14c3975_0
  - zope=1.0=py36_0
  - pip:
    - dataclasses==0.7
    - tqdm==4.48.0
"""
    text, _ = migrated(project, FLOAT + "import click\n", old, "environment.yml")

    assert text == (
        "name: old  # ours\ndependencies:\n  - click=7.1.2\n  - ffmpeg\n  - numpy=2.4\n"
        "  - pip>=23.2\n  - conda-forge::python=3.13\n"
        "  - pip:\n    - tqdm==4.48.0\n"
    )


def test_a_list_that_conda_exported(project):
    header = "# $ conda create --name <env> --file <this file>\n"
    old = "_libgcc_mutex=0.1=main\nnumpy=1.18.1=py37h4f9e942_0\npy-opencv=3.4.2=py37hb342d67_1\n"

    text, _ = migrated(project, FLOAT + "import cv2\n", header + old)

    assert text.startswith(f"{header}numpy=2.4\npy-opencv>=")


def test_a_patch_of_the_target_without_a_wheel_moves(project):
    text, _ = migrated(project, FLOAT + "import yaml\n", "numpy==1.18.1\npyyaml==6.0\n")

    assert "6.0" not in pins_in(text)["pyyaml"]


@pytest.mark.parametrize(("pin", "stays"), [("2.0.0", True), ("2.0.6", False)])
def test_a_release_that_pip_refuses_moves(pin, stays, project):
    text, _ = migrated(project, FLOAT, f"numpy==1.18.1\nomegaconf=={pin}\n")

    assert (pin in pins_in(text)["omegaconf"]) is stays


@pytest.mark.parametrize("code", ["", "import test_tube\n"])
def test_what_served_an_old_library_goes_unless_it_is_imported(code, project):
    old = "pytorch-lightning==1.0.8\ntest-tube>=0.7.5\n"

    text, _ = migrated(project, f"import pytorch_lightning\n{code}", old)

    assert ("test-tube" in text) is bool(code)


POETRY = "[tool.poetry.dependencies]\n"


@pytest.mark.parametrize(
    ("name", "layout", "old", "new"),
    [
        (
            "reqs.txt",
            'numpy==1.16.6; python_version < "3"\nnumpy=={}; python_version >= "3"\n',
            "1.19.5",
            "2.4.6",
        ),
        (
            "reqs.txt",
            '{}; sys_platform == "darwin"\n',
            "https://example.org/numpy-1.15.0-cp36-cp36m-any.whl",
            "numpy==2.4.6",
        ),
        ("reqs.txt", "NumPy [a.b] ( {} ) ; os_name != '#;'  # x\n", "== 1.15.0", "== 2.4.6"),
        ("reqs.txt", "2to3==1.0\nnumpy=={} \\\n  --config-settings=a=b\n", "1.15.0", "2.4.6"),
        ("reqs.txt", "numpy{}\n", ">=1.15.*,<1.16", ">=2.4"),
        ("reqs.txt", "six\rnumpy=={}\r", "1.15.0", "2.4.6"),
        (
            "reqs.txt",
            "numpy==2.4.6\ntqdm{}\n",
            " @ file:///tmp/build/80754af9/tqdm_1596810128862/work",
            "",
        ),
        ("env.yml", "dependencies:\r- numpy={}\r", "1.15.0", "2.4"),
        ("env.yml", "dependencies:\n- numpy {}\n", "1.18.*", "2.4.*"),
        ("env.yml", "dependencies:\n- 'numpy {}'\n", "1.18.1", "2.4.*"),
        ("env.yml", "dependencies: [numpy={}]\n", "1.16|1.17", "2.4"),
        (
            "pyproject.toml",
            POETRY + 'numpy = [{{version = "{}", platform = "linux"}}]\n',
            "1.18.1",
            "2.4.6",
        ),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies.numpy]\nversion = "{}"  # "x"\n',
            "1.18.1",
            "2.4.6",
        ),
        ("pyproject.toml", POETRY + 'numpy = "{}"\n', ">=1.16 <1.19", ">=2.4"),
        ("pyproject.toml", POETRY + 'numpy = "{}', '^1.16"\nenum34 = "1.1"\n', '^2.4"\n'),
        (
            "pyproject.toml",
            "[build-system]\nrequires = [\"numpy==1.14.5; python_version=='3.7'\", 'numpy=={}']\n",
            "1.19.0",
            "2.4.6",
        ),
        ("Pipfile", '[packages]\n"numpy" = "=={}"\n', "1.18.1", "2.4.6"),
        (
            "setup.py",
            "print('numpy<1.19')\nsetup(conflicts=['numpy<1.13'], install_requires=['numpy{}'])\n",
            "<1.19",
            ">=2.4",
        ),
        (
            "setup.py",
            "A = ['six']\nA.append('numpy{}')\nsetup(**{{'install_requires': A + B}})\n",
            "<1.19",
            ">=2.4",
        ),
        (
            "setup.py",
            "setup(install_requires='''\n  six\n  numpy{}\n'''.split())\n",
            "<1.19",
            ">=2.4",
        ),
        ("setup.py", "setup(install_requires=[{}'])\n", "'futures', 'numpy<1.19", "'numpy>=2.4"),
        ("setup.cfg", "[options.extras_require]\nall = numpy{}\n  six\n", "<1.19", ">=2.4"),
    ],
)
def test_a_spelling(name, layout, old, new, project):
    code = FLOAT + "import cPickle\n"

    assert migrated(project, code, layout.format(old), name)[0] == layout.format(new)


def test_a_setup_script_for_python_2(project):
    text, _ = migrated(
        project, FLOAT, "print 'é'\nsetup(install_requires=['numpy<1.19'])\n", "setup.py"
    )

    assert text == "print('é')\nsetup(install_requires=['numpy>=2.4'])\n"


def test_a_renamed_package_gets_a_floor_of_its_own(project):
    newest = installed_packs()["transformers"].releases[-1]

    assert (
        migrated(project, BERT, "pytorch-pretrained-bert>=0.6.2\n")[0]
        == f"transformers>={newest}\n"
    )


@pytest.mark.parametrize(
    ("test", "lines"),
    [('.startswith("4")', [2]), (' >= "4"', []), ('.startswith("3")', []), (' < "5"', [])],
)
def test_a_version_test_that_flips_is_reported(test, lines, project):
    code = f"import transformers\nif transformers.__version__{test}:\n    new()\nelse:\n    old()\n"

    _, findings = migrated(project, code, "transformers==4.10.0\n")

    assert [finding.line for finding in findings if finding.rule == "pins/version-test"] == lines


def test_a_pin_that_is_newer_than_migrate_is_said(project):
    lay_out(project, {"a.py": "import torch\n", "requirements.txt": "torch==2.99.0\n"})

    (warning,) = mlmigrate.plan(".").warnings

    assert warning.startswith(
        "requirements.txt:1 has torch 2.99.0, but migrate knows it only up to"
    )


def test_to_env_writes_pins_that_the_environment_satisfies(project, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    releases = ["torch-2.99.1+cpu", "torchvision-0.29.1", "lxml-5.9.9"]
    lay_out(site, {f"{release}.dist-info/METADATA": "" for release in releases})
    code = "import torch, torchvision, pkg_resources\n"
    code += "from pkg_resources import parse_version\nparse_version('1')\n"
    lay_out(project, {"a.py": code, "reqs.txt": "torch==1.4.0\ntorchvision==0.5.0\nlxml==4.3.0\n"})

    result = shell(f"migrate --to-env {tmp_path}/env/bin/python --write .")

    assert (
        project / "reqs.txt"
    ).read_text() == "torch==2.99.1\npackaging\ntorchvision==0.29.1\nlxml==5.9.9\n"
    assert "The environment has torch 2.99.1" in result.stderr
    assert "pkg_resources" not in (project / "a.py").read_text()


def test_the_hook_writes_nothing_that_the_pins_lack(project):
    code = "import torch, numpy as np\ntorch.cuda.amp.GradScaler()\nnp.trapz([1, 2])\nnp.float(1)\n"
    lay_out(project, {"t.py": code, "requirements.txt": "torch==2.0.1\nnumpy==1.26.4\n"})

    report = json.loads(shell("migrate --current --format json t.py").stdout)

    assert [finding["line"] for finding in report["findings"]] == [4]


def test_migrate_pins_loses_nothing_of_a_line(project):
    lines = ["torchvision==0.2.2.post3", "acme[atari]==0.12.1", "tokenizers==0.8.1rc1"]
    lines += [
        'pywin32==224; sys_platform == "win32"',
        "apex @ git+https://example.org/apex.git#egg=apex",
    ]
    text = "\n".join(lines).replace("apex @ ", "-e ")
    lay_out(project, {"a.py": "import torchvision\n", "requirements.txt": text})

    assert set(lines) <= set(shell("migrate pins .").stdout.splitlines())


def test_migrate_pins_prints_only_requirements(project):
    setup = 'QA = ["pytest"]\nsetup(install_requires=["six"], extras_require={"quality": QA})\n'
    lay_out(project, {"a.py": "print(1)\n", "setup.py": setup})

    lines = shell("migrate pins .").stdout.splitlines()

    assert [line for line in lines if line and not line.startswith("#")] == ["six"]


def test_a_package_that_holds_a_library_back_is_reported(project):
    _, (_, doubt) = migrated(
        project, OLD + "import torchmeta\n", "torch==1.4.0\ntorchmeta==1.8.0\n"
    )

    assert (doubt.line, doubt.impact) == (2, "crash")
    assert doubt.message == "This torchmeta asks for an older torch than the new one."


def test_a_package_with_only_pre_releases_has_its_wheels():
    assert wheels.source_of("cwevals", SpecifierSet("==0.0.1b3"), Version("3.13")) is None
