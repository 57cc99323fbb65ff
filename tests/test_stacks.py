"""The cases that run in other environments. `make test-stacks` builds those and runs them."""

import os
import subprocess
from pathlib import Path

import pytest

from cases import all_cases, crash_cases, lay_out
from stacks import chosen_stacks, stack_for

# test_fixtures.py shows that migrate turns each case's `before` into its `after`.
RUNS = [
    pytest.param(case.settings[key], files, case, key, id=f"{key} {case.name}")
    for case in (*all_cases(), *crash_cases())
    for key, files in (("oracle", case.before), ("runs-on", case.after))
    if case.settings.get(key, "libraries") != "libraries"  # test_libraries.py runs those
]


def test_every_case_has_a_stack():
    assert {run.values[0] for run in RUNS if stack_for(run.values[0]) is None} == set()


@pytest.mark.parametrize(("setting", "files", "case", "key"), RUNS)
def test_case_prints_the_same_on_its_stack(setting, files, case, key, project, monkeypatch):
    stack = stack_for(setting)
    if "STACKS" not in os.environ:
        pytest.skip("needs the stacks: run `make test-stacks`")
    assert stack, f"tests/stacks.toml has no stack with {setting}"
    if stack not in chosen_stacks(os.environ.get("ONLY", "").split()):
        pytest.skip(f"the stack {stack.name} was not asked for")
    python = Path(os.environ["STACKS"], stack.name, "bin/python")
    assert python.exists(), f"the stack {stack.name} is not built"
    lay_out(project, files)
    # uv leaves compiling to the first import, and doing it for every case takes far longer.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)

    result = subprocess.run([python, "main.py"], capture_output=True, text=True, timeout=600)

    output = result.stderr if result.returncode else result.stdout.rstrip("\n")
    if key == "oracle":
        assert output == case.settings["prints"]
    else:
        case.check_run(output)
