"""Run a release's own tests on the libraries that are installed here."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from ecosystem.corpus import Suite

_TIMEOUT = 600
_STUB = "def __getattr__(name):\n    return None\n"


def passing_tests(folder: Path, suite: Suite, needs: Sequence[Path]) -> set[str]:
    """They run in a copy, since tests write files."""
    with tempfile.TemporaryDirectory() as scratch:
        copy, results = Path(scratch, "release"), Path(scratch, "results.xml")
        shutil.copytree(folder, copy, ignore=shutil.ignore_patterns(".git"))
        for tests in filter(Path.is_dir, (copy / "test", copy / "tests")):
            (tests / "__init__.py").touch()  # wheels tend to lose it
        for module in suite.stubs:
            (copy / f"{module}.py").write_text(_STUB)
        options = ["--continue-on-collection-errors", "--rootdir=.", f"--junitxml={results}"]
        subprocess.run(
            [sys.executable, "-m", "pytest", *options, *suite.arguments],
            cwd=copy,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, needs))},
            capture_output=True,
            timeout=_TIMEOUT,
        )
        if not results.exists():  # conftest.py could not be imported
            return set()
        return {
            f"{case.get('classname')}::{case.get('name')}"
            for case in ElementTree.parse(results).iter("testcase")
            if all(case.find(outcome) is None for outcome in ("failure", "error", "skipped"))
        }
