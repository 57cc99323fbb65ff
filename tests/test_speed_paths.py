"""Workers, the cache and lazy loading: none may change a result."""

import contextlib
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from dataclasses import FrozenInstanceError, dataclass, field
from pathlib import Path

import pytest

from cases import lay_out
from commands import BIN, OLD, RANGE, shell
from mlmigrate import plan
from mlmigrate.cli.main import run
from mlmigrate.frozen import frozen
from mlmigrate.pipeline import batches
from mlmigrate.project import cache, reading, workers

CALLER = "import torch, show\nshow.first(torch.ones(2).sum(0))\n"
FILES = {
    "one/setup.py": "",
    "one/show.py": "def first(x):\n    return x.data[0]\n",
    "one/main.py": CALLER,
    "two/setup.py": "",
    "two/a.py": OLD,
    "two/py2.py": "print 1\n",
}


@pytest.fixture
def report(capsys):
    def report(*flags):
        run(["--format=json", *(flags or ["--torch=0.3"]), "."])
        run([*(flags or ["--torch=0.3"]), "."])
        return capsys.readouterr().out

    return report


@pytest.fixture
def worked(monkeypatch):
    """The first file of each batch that was not taken from the cache."""
    names, work = [], batches._work

    def watched(batch, progress):
        files, versions = batch.runs[0]
        if "python" not in versions:  # else it is the plan that the record of stages needs
            names.append(files[0].name)
        return work(batch, progress)

    monkeypatch.setattr(batches, "_work", watched)
    return names


def entries(tmp_path):
    return list((tmp_path / "cache/ml-migrate").iterdir())


def test_a_project_with_an_edited_doctest_is_not_done_again(project, report, worked):
    lay_out(project, {"a.py": '"""\n>>> import numpy\n>>> numpy.float(1)\n1.0\n"""\n'})

    cold = report("--numpy=1.18")

    assert "+>>> float(1)" in cold
    assert (report("--numpy=1.18"), worked) == (cold, ["a.py"])


def test_only_the_edited_project_is_done_again(project, report, worked, monkeypatch, capsys):
    lay_out(project, FILES)
    cold = report()
    with monkeypatch.context() as patch:
        patch.setattr(reading, "read", None)
        run(["--format=json", "--torch=0.3", "."])
        assert json.loads(capsys.readouterr().out) == json.JSONDecoder().raw_decode(cold)[0]
    assert report() == cold
    assert sorted(worked) == ["a.py", "main.py"]

    lay_out(project, {"one/main.py": CALLER.replace("(2).sum(0)", "(2, 2)")})
    warm = report()

    assert worked[2:] == ["main.py"]
    assert "one/show.py" in cold and "one/show.py" not in warm
    assert warm == report("--torch=0.3", "--no-cache")


def test_a_very_large_root_is_divided_where_no_import_crosses(project, report, worked, monkeypatch):
    lay_out(project, {name: text for name, text in FILES.items() if "setup" not in name})
    whole = report("--torch=0.3", "--no-cache")
    monkeypatch.setattr(batches, "_LARGEST_HOME", 100)

    assert report() == whole
    assert worked == ["main.py"] * 3 + ["a.py"]


@pytest.mark.parametrize(
    "flags",
    [
        ["--torch=1.4"],
        ["--torch=0.3", "--ignore=scalar-index"],
        ["--torch=0.3", "--exclude=show.py"],
    ],
)
def test_settings_are_part_of_an_entry(flags, project, report):
    lay_out(project, FILES | {"two/b.py": "import torch\ntorch.LongTensor([1]).sum(0)[0]\n"})
    report()

    assert report(*flags) == report(*flags, "--no-cache")


def test_a_data_file_is_part_of_an_entry(project, report):
    source = "from transformers import BertTokenizer\nBertTokenizer('vocab.txt')\nmask_id = 7\n"
    lay_out(project, {"a.py": source, "vocab.txt": "[PAD]\n[MASK]\n"})
    before = report("--transformers=3.0")
    lay_out(project, {"vocab.txt": "[PAD]\nx\n[MASK]\n"})

    assert before != report("--transformers=3.0") == report("--transformers=3.0", "--no-cache")


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b[:-9],
        lambda b: b"",
        lambda b: b.replace(b"item", b"itex").replace(b"loss", b"lost"),
    ],
)
def test_a_damaged_entry_is_ignored(damage, project, report, tmp_path):
    lay_out(project, FILES)
    cold = report()
    for entry in entries(tmp_path):
        entry.write_bytes(damage(entry.read_bytes()))

    assert report() == cold


def test_entries_of_another_migrate_are_ignored(project, report, worked, monkeypatch):
    lay_out(project, FILES)
    report()
    monkeypatch.setattr(cache, "_FORMAT", 0)
    report()

    assert len(worked) == 4


def test_an_entry_holds_only_plain_data():
    kept = cache.user_cache([])
    kept.store("plain", {"a": 1})
    kept.store("function", os.getcwd)

    assert (kept.load("plain"), kept.load("function")) == ({"a": 1}, None)


@pytest.mark.parametrize("place", ["$PWD/cache", "/dev/null"])
def test_no_cache_inside_the_project_or_where_none_can_be(place, project):
    lay_out(project, {"a.py": OLD})

    result = shell(f"XDG_CACHE_HOME={place} migrate --torch 0.3 .")

    assert (result.returncode, "item()" in result.stdout) == (0, True)
    assert os.listdir(project) == ["a.py"]


def test_a_killed_worker_loses_nothing(project, monkeypatch):
    lay_out(project, FILES)
    monkeypatch.setattr(workers, "_BYTES_WORTH_A_POOL", 1)
    killed = []

    def kill_one(stage, done, total):
        for process in multiprocessing.active_children()[: not killed]:
            process.kill()
            killed.append(process)

    together = plan(".", RANGE, jobs=2, progress=kill_one)

    assert killed
    assert (together.diff(), together.errors) == (plan(".", RANGE).diff(), ())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_ctrl_c_while_workers_start(project):
    lay_out(project, {f"a{n}.py": OLD * 500 + "#" * 500_000 for n in range(8)})
    process = subprocess.Popen(
        [BIN / "migrate", "-j2", "--torch=0.3", "."],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and len(_descendants(process.pid)) < 2:
        time.sleep(0.01)
    time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)

    assert process.communicate()[1] == "migrate: interrupted; no file is half written\n"
    assert process.returncode == 130


def _descendants(pid):
    """The members of its session that multiprocessing has started."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            is_ours = os.getsid(int(folder.name)) == pid
            found += [folder] * (is_ours and b"spawn_main" in (folder / "cmdline").read_bytes())
    return found


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], ["rich", "mlmigrate.api", "packaging"]),
        (["."], ["libcst", "fissix", "torch", "rich", "packaging.markers"]),
    ],
)
def test_what_is_not_needed_is_not_loaded(arguments, unwanted, project):
    lay_out(project, {"a.py": "import torch\n"})
    script = f"from mlmigrate.cli.main import run; run({arguments}); import json, sys; "
    script += "print(json.dumps([*sys.modules]))"

    output = subprocess.check_output([sys.executable, "-c", script], text=True)

    assert set(json.loads(output.splitlines()[-1])).isdisjoint(unwanted)


@pytest.mark.parametrize("make", [frozen, dataclass(frozen=True)])
def test_frozen_classes_behave_as_dataclasses(make):
    @make
    class Point:
        x: int
        notes: list = field(hash=False, repr=False)
        seen: int = field(default=0, compare=False)

    heir = make(type("Heir", (Point,), {}))

    assert len({Point(1, []), Point(1, [], seen=5), Point(1, ["a"]), Point(2, [])}) == 3
    assert heir(1, []) != Point(1, []) != (1, [])
    assert repr(Point(1, [])).endswith(".Point(x=1, seen=0)")
    with pytest.raises(FrozenInstanceError):
        Point(1, []).x = 2


def test_help_lists_what_the_packs_declare(capsys):
    run(["--help"])

    assert capsys.readouterr().out.split() == shell("migrate --help").stdout.split()
