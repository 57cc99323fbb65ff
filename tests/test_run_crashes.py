"""The fixes that are made only once `migrate run` has met a crash."""

import sys

import pytest

import mlmigrate
from cases import crash_cases, lay_out
from mlmigrate.packs.installed import installed_packs
from mlmigrate.ranges import parse_range
from mlmigrate.runtime.running.remedies import conversions_for
from test_run_launchers import python_in

APART = [case for case in crash_cases() if {"runs-on", "python", "options"} & {*case.settings}]
"""They need another environment, range or option. All other cases share one run."""
CASES = {f"case_{n}.py": case for n, case in enumerate(crash_cases()) if case not in APART}
ENVIRONMENTS = {
    "libraries": ("LIBRARIES_PYTHON", "test-libraries"),
    "tensorflow 2.22": ("TENSORFLOW_PYTHON", "test-tensorflow"),
}
RANGES = {
    "torch": "0.3..2.x",
    "numpy": "1.11..2.x",
    "pandas": "0.23..3.x",
    "pillow": "5.4..13.x",
    "python": "3.6..3.11",
    "scipy": "1.1..1.x",
    "sklearn": "0.19..1.x",
}
SUITE = f"""\
import runpy
import pytest
@pytest.mark.parametrize("name", {list(CASES)})
def test_case(name, capsys):
    runpy.run_path(name)
    with open({{folder!r}} + "/" + name, "w") as printed:
        printed.write(capsys.readouterr().out)
"""


def stated_conversions(case):
    return set(case.settings.get("converts", "").splitlines())


def conversions_in(result, path):
    return {f.message for f in result.learnt if (f.rule, f.path) == ("run/repair", path)}


def test_every_conversion_of_every_pack_has_a_case():
    packs = installed_packs()
    oldest = {name: parse_range(p.releases[0], name, p.releases) for name, p in packs.items()}
    reasons = [row.why for row in conversions_for(oldest, ["any-device"])]

    assert sorted(reasons) == sorted(set().union(*map(stated_conversions, crash_cases())))


def test_each_crash_gets_its_fix_and_no_other(project, tmp_path, monkeypatch):
    """It is one test, so that parallel workers do not each repeat the run."""
    lay_out(project, {name: case.before["main.py"] for name, case in CASES.items()})
    lay_out(project, {"test_cases.py": SUITE.format(folder=str(tmp_path))})
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    command = [sys.executable, "-m", "pytest", "-q", "--tb=line"]
    result = mlmigrate.run(command, RANGES, options=["any-device"])
    result.plan.write()

    texts = {case.name: (project / name).read_text() for name, case in CASES.items()}
    assert texts == {case.name: case.after["main.py"] for case in CASES.values()}
    outputs = {CASES[file.name].name: file.read_text().strip() for file in tmp_path.glob("*.py")}
    passing = [case for case in CASES.values() if "prints" in case.settings]
    assert outputs == {case.name: case.settings["prints"] for case in passing}
    made = {case.name: conversions_in(result, name) for name, case in CASES.items()}
    assert made == {case.name: stated_conversions(case) for case in CASES.values()}


@pytest.mark.parametrize("case", APART, ids=lambda case: case.name)
def test_a_crash_in_a_run_of_its_own(case, project, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    stack = case.settings.get("runs-on")
    python = python_in(*ENVIRONMENTS[stack]) if stack else sys.executable
    lay_out(project, case.before)
    ranges = {name: case.settings[name] for name in installed_packs() if name in case.settings}
    options = case.settings.get("options", "").split()
    result = mlmigrate.run([str(python), "main.py"], ranges, options=options)
    result.plan.write()

    assert (project / "main.py").read_text() == case.after["main.py"]
    assert result.status == "passed"
    assert case.settings["prints"] in result.log.read_text().splitlines()
    assert conversions_in(result, "main.py") == stated_conversions(case)
