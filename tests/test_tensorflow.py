"""The migrated TensorFlow cases on real TensorFlow, and the choice of Keras.

`make test-tensorflow` builds the environment that the former need.
"""

import os
import subprocess
import sys

import pytest

from cases import all_cases, lay_out
from forks import printed_by
from mlmigrate import plan

CASES = [c for c in all_cases() if c.settings.get("runs-on", "").startswith("tensorflow 2.22")]
MIXED = {
    "main.py": "import keras\nfrom parts import block\nkeras.Sequential([block]).save('out')\n",
    "parts.py": "import tensorflow as tf\nblock = tf.keras.layers.LSTM(2)\n",
}


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    if "TENSORFLOW_PYTHON" not in os.environ:
        pytest.skip("needs TensorFlow: run `make test-tensorflow`")
    python = os.environ["TENSORFLOW_PYTHON"]
    return printed_by(CASES, python, ["tensorflow", "tf_keras"], tmp_path_factory)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_migrated_case_runs_on_tensorflow(case, printed):
    case.check_run(printed[case.name])


def test_no_single_change_mixes_two_kerases(project):
    lay_out(project, MIXED)
    planned = plan(".", {"tensorflow": "1.15"})

    assert len(planned.fixes) == 2
    for fix in planned.fixes:
        assert set(planned.only([fix]).changed_files) == set(MIXED)


def test_the_evidence_says_why_the_project_needs_tf_keras(project):
    lay_out(project, MIXED)

    (fix,) = plan(".", {"tensorflow": "2.4"}).fixes

    assert "may refuse `'out'` (main.py:3)" in fix.evidence


def test_one_file_is_not_moved_to_tf_keras_without_the_others(project):
    lay_out(project, {**MIXED, "setup.py": ""})

    (finding,) = plan("parts.py", {"tensorflow": "2.4"}).findings

    assert (finding.path, finding.confidence) == ("parts.py", "manual")
    assert "also edits main.py" in finding.message


def test_a_keyword_of_tensorflow_1_outranks_a_readme(project):
    code = "import tensorflow as tf\nshares = tf.nn.softmax(scores, dim=1)\n"
    lay_out(project, {"main.py": code, "README.md": "Needs tensorflow==2.2\n"})

    assert [fix.rule for fix in plan(".").fixes] == ["tensorflow/compat-v1"]


def test_an_alias_of_contrib_stays_if_the_fix_of_its_uses_is_ignored(project):
    code = "import tensorflow.compat.v1 as tf\nrnn = tf.contrib.rnn\ncell = rnn.GRUCell(3)\n"
    lay_out(project, {"main.py": code})

    planned = plan(".", {"tensorflow": "1.15"}, ignore=["tensorflow/renamed"])

    assert b"rnn_cell" not in planned.diff()


def test_loading_the_pack_reads_no_table():
    script = (
        "from mlmigrate_codemods.tensorflow import pack\n"
        "from mlmigrate_codemods.tensorflow.common.tables import table\n"
        "print(table.cache_info().currsize, '_rows' in vars(pack.removed))"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0 False\n"


def test_the_early_epsilon_holds_back_no_rate_while_the_version_is_open(project):
    code = "from keras.optimizers import Adadelta, Adam\noptimizers = Adadelta(), Adam()\n"
    lay_out(project, {"main.py": code, "requirements.txt": "tensorflow<=1.12\n"})

    planned = plan(".")
    planned.write()

    assert "Adadelta(learning_rate=1.0), Adam()" in (project / "main.py").read_text()
    assert [f for f in planned.findings if f.path == "main.py" and f.confidence == "manual"] == []
