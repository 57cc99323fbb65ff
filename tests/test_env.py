"""`migrate env`, on small packages from a folder or from an index of our own."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from cases import lay_out
from commands import OLD, git, shell
from mlmigrate.pins.needs import Need, Needs
from mlmigrate.runtime import trials
from mlmigrate.runtime.choosing import fittest_python, python_with_all_wheels
from mlmigrate.runtime.processes import run
from mlmigrate.runtime.pythons import find_python
from mlmigrate.runtime.recipes import Recipe
from mlmigrate.runtime.relaxing import relax
from wheels import make_source, make_wheel

HERE = f"--python {sys.executable}"


@pytest.fixture(autouse=True)
def wheels(tmp_path, monkeypatch):
    """A folder that is the only source of packages."""
    folder = tmp_path / "wheels"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    monkeypatch.setenv("UV_NO_CONFIG", "1")
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    return folder


@pytest.fixture
def index(wheels, monkeypatch):
    """Serves the folder's wheels instead. The test gives the day on which each was uploaded."""
    days = {}

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=wheels)

        def do_GET(self):
            if "down" in days:
                return self.send_error(500)
            if not self.path.startswith("/simple/"):
                return super().do_GET()
            files = [
                {
                    "filename": w.name,
                    "url": f"/{w.name}",
                    "hashes": {},
                    "upload-time": f"{day}T00:00:00Z",
                }
                for w, day in days.items()
                if w.name.startswith(self.path.split("/")[2] + "-")
            ]
            self.send_response(200)
            self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json")
            self.end_headers()
            return self.wfile.write(json.dumps({"files": files}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        settings = wheels.parent / "pip.conf"
        settings.write_text(f"[global]\nindex-url = http://127.0.0.1:{server.server_port}/simple\n")
        monkeypatch.setenv("PIP_CONFIG_FILE", str(settings))
        monkeypatch.setenv("UV_HTTP_RETRIES", "0")
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.delenv("PIP_FIND_LINKS")
        yield days
        server.shutdown()


def installed(result):
    """The packages of the environment whose Python the command has printed."""
    assert result.returncode == 0, result.stderr
    script = "from importlib.metadata import *; [print(d.name, d.version) for d in distributions()]"
    listing = subprocess.check_output([result.stdout.rstrip("\n"), "-I", "-c", script], text=True)
    return dict(line.split() for line in listing.splitlines())


def test_the_new_environment_is_that_of_the_migrated_project(project, wheels):
    for name, version in [("torch", "1.4.0"), ("torch", "2.14.1"), ("tqdm", "4.0"), ("mine", "1")]:
        make_wheel(wheels, name, version)
    files = {"a.py": OLD + "import tqdm, mine\n", "requirements.txt": "torch==1.4.0\n"}
    lay_out(project, files)

    first, second = shell("migrate env ."), shell("migrate env .")

    assert installed(first) == {"torch": "2.14.1", "tqdm": "4.0"}  # `mine` would be a guess
    assert {file.name: file.read_text() for file in project.iterdir()} == files
    assert second.stdout == first.stdout
    assert "built before" in second.stderr and "built before" not in first.stderr


def test_an_open_requirement_gets_the_release_that_the_code_was_migrated_to(project, wheels):
    make_wheel(wheels, "torch", "2.14.1")
    make_wheel(wheels, "torch", "9.0")
    lay_out(project, {"a.py": OLD, "setup.py": "setup(install_requires=['torch>=0.3'])\n"})
    make_wheel(wheels, "setuptools", "80.0")

    assert installed(shell("migrate env ."))["torch"] == "2.14.1"


def test_only_the_pins_that_clash_are_relaxed(project, wheels):
    for version in ("1.0", "2.0"):
        make_wheel(wheels, "frame", version, f"base=={version}")
        make_wheel(wheels, "base", version)
        make_wheel(wheels, "other", version)
    listed = "other==1.0\nbase==2.0\nframe=={}  # ours\n"
    lay_out(project, {"a.py": "print(1)\n", "requirements.txt": listed.format("1.0")})

    offered = shell("migrate env .")

    assert offered.returncode == 1
    assert "depends on base==1.0" in offered.stderr
    assert "-frame==1.0  # ours\n+frame>=1.0  # ours\n" in offered.stdout
    assert (project / "requirements.txt").read_text() == listed.format("1.0")

    written = shell("migrate env --write .")

    assert installed(written) == {"other": "1.0", "base": "2.0", "frame": "2.0"}
    assert (project / "requirements.txt").read_text() == listed.replace("=={}", ">=1.0")


def test_source_is_built_only_when_asked(project, wheels, tmp_path):
    witness = tmp_path / "witness"
    make_source(wheels, make_wheel(tmp_path, "plain", "1.0"), witness)
    lay_out(project, {"a.py": "print(1)\n", "requirements.txt": "plain==1.0\n"})

    refused = shell("migrate env .")

    assert (refused.returncode, refused.stdout, witness.exists()) == (1, "", False)
    assert "plain" in refused.stderr and "--build" in refused.stderr
    assert installed(shell("migrate env --build .")) == {"plain": "1.0"}
    assert witness.exists()


def test_only_what_has_no_wheel_is_built_and_a_failed_build_is_survived(project, wheels, tmp_path):
    witness, needless = tmp_path / "witness", tmp_path / "needless"
    make_source(wheels, make_wheel(tmp_path, "plain", "1.0"), witness)
    make_source(wheels, make_wheel(tmp_path, "either", "2.0"), needless)
    broken = make_wheel(tmp_path, "broken", "1.0")
    make_source(wheels, broken, witness)
    broken.unlink()
    for name, version in [("either", "1.0"), ("broken", "1.1"), ("setuptools", "45.0")]:
        make_wheel(wheels, name, version)
    lay_out(
        project, {"a.py": "print(1)\n", "requirements.txt": "plain==1.0\neither\nbroken==1.0\n"}
    )

    result = shell(f"migrate env --old --build {HERE} .")

    assert installed(result) == {
        "plain": "1.0",
        "either": "1.0",
        "broken": "1.1",
        "setuptools": "45.0",
    }
    assert "broken does not build here" in result.stderr
    assert not needless.exists()


def test_the_old_python_is_one_that_the_imported_pins_have_wheels_for(wheels):
    here = "{}.{}".format(*sys.version_info)
    make_wheel(wheels, "plain", "1.0")
    make_wheel(wheels, "fussy", "1.0", tag=f"cp{here.replace('.', '')}-none-any")
    pins = [Need(name, f"{name}==1.0", name, is_imported=True) for name in ("plain", "fussy")]
    said = []

    assert fittest_python(Needs("3.7", pins, other_pythons=["3.8", here]), said.append) == here
    assert said == [f"Python {here} is used, as these do not install on 3.7: fussy==1.0"]
    assert fittest_python(Needs("3.7", pins[:1], other_pythons=[here]), said.append) == "3.7"


def test_the_new_python_is_one_that_all_requirements_have_wheels_for(wheels):
    here = "{}.{}".format(*sys.version_info)
    make_wheel(wheels, "fussy", "1.0", tag=f"cp{here.replace('.', '')}-none-any")
    fussy, missing = (Need(name, name, name) for name in ("fussy", "missing"))
    said = []

    assert python_with_all_wheels(Needs("3.9", [fussy], other_pythons=[here]), said.append) == here
    assert said == [f"Python {here} is used, as some requirements have no wheels on 3.9."]
    hopeless = Needs("3.9", [fussy, missing], other_pythons=[here])
    assert python_with_all_wheels(hopeless, said.append) == "3.9"


def test_the_old_environment_is_as_of_the_last_commit(
    project, wheels, index, monkeypatch, tmp_path
):
    source = make_source(wheels, make_wheel(tmp_path, "helper", "1.0"), tmp_path / "witness")
    index[source] = "2019-01-01"
    index[make_wheel(wheels, "helper", "1.1")] = "2023-01-01"  # its first wheel
    index[make_wheel(wheels, "helper", "2.0")] = "2025-01-01"
    index[make_wheel(wheels, "torch", "1.4.0", "helper")] = "2020-01-15"
    index[make_wheel(wheels, "tqdm", "4.0")] = "2020-01-01"
    index[make_wheel(wheels, "tqdm", "5.0")] = "2020-06-01"
    index[make_wheel(wheels, "late", "1.0")] = "2021-01-01"
    index[make_wheel(wheels, "setuptools", "45.0")] = "2020-01-01"
    listed = "torch==1.4.0\nlate==1.0\nwithdrawn==1.0\n"
    lay_out(project, {"a.py": "import torch, tqdm\n", "requirements.txt": listed})
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-03-01T12:00:00")
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(*command)

    result = shell(f"migrate env --old {HERE} .")

    assert installed(result) == {
        "torch": "1.4.0",
        "tqdm": "4.0",
        "late": "1.0",
        "helper": "1.1",
        "setuptools": "45.0",
    }
    assert re.search("left out: .*withdrawn==1.0", result.stderr)
    assert "these may be newer: helper\n" in result.stderr


def test_a_pin_that_its_leader_has_outgrown_gives_way(project, wheels):
    make_wheel(wheels, "torch", "1.6.0")
    make_wheel(wheels, "torchvision", "0.4.2", "torch==1.3.1")
    make_wheel(wheels, "torchvision", "0.7.0", "torch==1.6.0")
    listed = "torch==1.6.0\ntorchvision==0.4.2\n"
    lay_out(project, {"a.py": "import torch, torchvision\n", "requirements.txt": listed})

    result = shell(f"migrate env --old {HERE} .")

    assert installed(result) == {"torch": "1.6.0", "torchvision": "0.7.0"}
    assert "other releases stand in: torchvision==0.4.2" in result.stderr


def test_a_library_without_wheels_at_the_time_gets_the_nearest_release_with_one(
    project, wheels, tmp_path
):
    make_source(wheels, make_wheel(tmp_path, "networkx", "2.2"), tmp_path / "witness")
    make_wheel(wheels, "networkx", "2.4")
    make_wheel(wheels, "networkx", "3.0")
    lay_out(project, {"a.py": "import networkx\n", "requirements.txt": "networkx==2.2\n"})

    result = shell(f"migrate env --old {HERE} .")

    assert installed(result) == {"networkx": "2.4"}
    assert "other releases stand in: networkx==2.2" in result.stderr


def test_each_pin_that_cannot_install_takes_one_trial(wheels, monkeypatch):
    lines = [f"package{number}==1.0" for number in range(16)]
    for number in range(16):
        make_wheel(wheels, f"package{number}", "1.0" if number % 8 else "2.0")
    tried, resolve = [], trials.resolve
    monkeypatch.setattr(trials, "resolve", lambda *given: tried.append(1) or resolve(*given))

    found = trials.Trials(Recipe(sys.executable, ()), find_python(sys.executable, print))

    assert found.hopeless(lines) == {"package0==1.0", "package8==1.0"}
    assert len(tried) == 3


@pytest.mark.parametrize("flag", ["", "--old"])
def test_no_library_is_added_that_would_hide_a_folder_of_the_project(flag, project, wheels):
    make_wheel(wheels, "tqdm", "4.0")
    code = "import tqdm\nfrom datasets.samplers import Sampler\nSampler()\n"
    own = {"datasets/samplers.py": "class Sampler: ...\n", "requirements.txt": "tqdm\n"}
    lay_out(project, {"tools/a.py": code, **own})

    assert installed(shell(f"migrate env {flag} {HERE} .")) == {"tqdm": "4.0"}


def test_an_index_that_is_down(project, index):
    index["down"] = ""
    lay_out(project, {"a.py": "import tqdm\n"})

    result = shell("migrate env .")

    assert (result.returncode, result.stdout) == (1, "")
    assert "The package index cannot be reached" in result.stderr


def test_a_release_that_is_no_longer_served(project):
    lay_out(project, {"a.py": OLD})

    result = shell(f"migrate env --old {HERE} .")

    assert (result.returncode, result.stdout) == (1, "")
    assert "pytorch.org" in result.stderr and "still served is torch==1.0.1" in result.stderr


def test_a_python_that_cannot_be_had(project):
    lay_out(project, {"a.py": "print(1)\n"})
    migrate = Path(sys.executable).with_name("migrate")

    result = shell(f"PATH= {migrate} env --python 3.0 .")

    assert result.returncode == 1
    assert "Python 3.0 was not found" in result.stderr


def test_a_folder_of_the_users_is_never_emptied(project):
    lay_out(project, {"a.py": "print(1)\n", "../mine/notes.txt": "keep"})

    result = shell("migrate env --dir ../mine .")

    assert result.returncode == 2
    assert (project / "../mine/notes.txt").read_text() == "keep"


def test_a_folder_of_ours_follows_the_requirements(project, wheels):
    for name in ("first", "second"):
        make_wheel(wheels, name, "1.0")
        lay_out(project, {"a.py": "print(1)\n", "requirements.txt": name})

        result = shell("migrate env --dir ../env .")

        assert installed(result) == {name: "1.0"}
        assert Path(result.stdout.strip()).parent.samefile(project / "../env/bin")


def test_relaxing_keeps_every_pin_that_can_stay():
    def resolves(lines):
        return not ({"a==1", "c==1"} <= {*lines} or {"d", "d==1", "e==1"} & {*lines})

    found = relax(["f==1"], {f"{name}==1": name for name in "abcde"}, resolves)

    assert found == (["f==1", "a==1", "b==1", "c", "e"], ["c==1", "e==1"], ["d==1"])


def test_a_pin_stays_if_only_its_loose_form_fails():
    found = relax([], {"yanked==1": "yanked"}, lambda lines: "yanked" not in lines)

    assert found == (["yanked==1"], [], [])


@pytest.mark.parametrize(("ending", "timeout", "status"), [("exit 3", 60, 3), ("wait", 1, None)])
def test_what_a_program_starts_ends_with_it(ending, timeout, status, project):
    os.mkfifo("held")
    with open(os.open("held", os.O_RDONLY | os.O_NONBLOCK), "rb") as held:
        echoed = []

        finished = run(
            f"exec 3>held; sleep 600 & echo hi; {ending}", project, timeout, echo=echoed.append
        )

        os.set_blocking(held.fileno(), True)
        assert held.read() == b""  # this waits until nothing has the other end open
    assert (finished.status, finished.output, echoed) == (status, b"hi\n", [b"hi\n"])
