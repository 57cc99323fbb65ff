"""Time migrate beside TorchFix, pyupgrade and `ast.parse`, on old releases from PyPI.

    python -m benchmarks.speed [PART...]

It needs Linux or macOS, two idle cores and about ten minutes. No release's code is run.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ecosystem.corpus import load
from ecosystem.workspace import Workspace

_ROOT = Path(__file__).resolve().parent.parent
_RELEASES = (
    "allennlp bert-document-classification facenet-pytorch ludwig neurst pretrainedmodels "
    "pyro-ppl pytorch-crf pytorch-ignite pytorch-pretrained-bert pytorch-transformers "
    "sentence-transformers simpletransformers tez torchnet torchtext torchvision yolov5"
)
_CONNECTED = ("timm", "segmentation-models-pytorch")  # the second imports the first
_PEERS = ("torchfix==0.7.0", "pyupgrade==3.22.0")
_MIGRATE = Path(sys.executable).with_name("migrate")
_TORCH = ("--torch", "0.3")
_COLD = ("-j1", "--no-cache")
_WORKSPACE = Workspace(_ROOT / "build/speed")
_CORPUS = load(_ROOT / "ecosystem/corpus.toml")
_PARSE = "import ast, sys\nfor name in sys.argv[1:]: ast.parse(open(name, 'rb').read())"


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def measure(folder: Path, *command: object, statuses: tuple[int, ...] = (0,)) -> Cost:
    start = time.perf_counter()
    with tempfile.TemporaryFile() as said:
        process = subprocess.Popen([*map(str, command)], cwd=folder, stdout=said, stderr=said)
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in statuses:
            said.seek(0)
            raise SystemExit(
                f"{command[0]} failed:\n{said.read()[-2000:].decode(errors='replace')}"
            )
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(
        usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / unit
    )


def migrate(folder: Path, *flags: str) -> Cost:
    return measure(folder, _MIGRATE, *flags, ".")


def lines_in(folder: Path) -> int:
    return sum(file.read_bytes().count(b"\n") for file in folder.rglob("*.py"))


def peers(corpus: Path) -> None:
    tools = _ROOT / "build/peers"
    if not (tools / "bin/torchfix").exists():  # it needs an older LibCST than migrate does
        subprocess.run([sys.executable, "-m", "venv", tools], check=True)
        subprocess.run([tools / "bin/pip", "install", "--quiet", *_PEERS], check=True)
    files = sorted(file.relative_to(corpus) for file in corpus.rglob("*.py"))
    copy = shutil.copytree(corpus, corpus.with_name("pyupgrade"))  # it always writes
    seconds = {
        "TorchFix": measure(corpus, tools / "bin/torchfix", "-j1", ".", statuses=(0, 1)).cpu,
        "migrate --torch": migrate(corpus, *_COLD, *_TORCH).cpu,
        "migrate": migrate(corpus, *_COLD).cpu,
        "pyupgrade": measure(copy, tools / "bin/pyupgrade", *files, statuses=(0, 1)).cpu,
        "ast.parse": measure(corpus, sys.executable, "-c", _PARSE, *files).cpu,
    }
    for name, cpu in seconds.items():
        print(f"{name}: {cpu:.1f} s of CPU, {seconds['TorchFix'] / cpu:.1f} times TorchFix's speed")


def reruns(corpus: Path) -> None:
    """The edit is to the project of middle size, and then to the largest."""
    projects = sorted(corpus.iterdir(), key=lines_in)
    _rerun(corpus, [projects[len(projects) // 2], projects[-1]], *_TORCH)


def connected(corpus: Path) -> None:
    """The plain command, on code that imports connect into one batch."""
    folder = corpus.with_name("connected")
    for release in _CORPUS:
        if release.name in _CONNECTED:
            shutil.copytree(_WORKSPACE.original(release), folder, dirs_exist_ok=True)
    cold, lines = _rerun(folder, [folder / "timm"]), lines_in(folder)
    size = cold.megabytes * 2**20 / lines / 1000
    print(f"connected: {lines:,} lines take {cold.cpu:.1f} s of CPU and {size:.1f} kB a line")


def _rerun(folder: Path, edited: Sequence[Path], *flags: str) -> Cost:
    """Print what a second core and the cache save, and return the cost without them."""
    cold = migrate(folder, *_COLD, *flags)
    two = migrate(folder, "-j2", *flags)  # this also fills the cache
    print(f"{folder.name}: two cores are {cold.wall / two.wall:.2f} times as fast as one")
    for part in edited:
        with max(part.rglob("*.py")).open("a") as file:
            file.write("\ndef edited():\n    return True\n")
        ratio = cold.wall / migrate(folder, "-j1", *flags).wall
        print(f"{folder.name}: after an edit in {part.name}, {ratio:.1f} times as fast as cold")
    return cold


def growth(corpus: Path) -> None:
    """Under one root."""
    package = next(corpus.glob("pytorch-transformers-*/pytorch_transformers"))
    source = (package / "modeling_bert.py").read_text().replace("from __future__", "from past")

    def in_files(folder: Path, times: int) -> None:
        for number in range(times):
            shutil.copytree(package, folder / f"copy{number}")

    def in_one_file(folder: Path, times: int) -> None:
        copies = (source.replace("Bert", f"Bert{number}") for number in range(times * 6))
        (folder / "all.py").write_text("".join(copies))

    def in_one_function(folder: Path, times: int) -> None:
        """Each `volatile` gets a block of its own, and all of those are made together."""
        step = "    y = net(Variable(x, volatile=True))\n    net(Variable(x)).sum().backward()\n"
        head = "import torch\nfrom torch.autograd import Variable\nnet = torch.nn.Linear(2, 2)\n"
        (folder / "all.py").write_text(f"{head}def train(x):\n{step * 100 * times}")

    for fill in (in_files, in_one_file, in_one_function):
        costs = []
        for times in (1, 10):
            fill(folder := Path(tempfile.mkdtemp(dir=corpus.parent)), times)
            costs.append(migrate(folder, *_COLD, *_TORCH))
        print(
            f"{fill.__name__}: ten times the code costs {costs[1].cpu / costs[0].cpu:.1f} times as "
            f"much; {lines_in(folder):,} lines take {costs[1].megabytes:.0f} MiB"
        )


def memory(corpus: Path) -> None:
    folder = corpus.with_name("million")
    for number in range(1_000_000 // lines_in(corpus) + 1):
        shutil.copytree(corpus, folder / str(number))
    peak = migrate(folder, *_COLD, *_TORCH).megabytes
    print(f"{lines_in(folder):,} lines in many projects take {peak:.0f} MiB")


def start(corpus: Path) -> None:
    commands = [(_MIGRATE, "--help"), (sys.executable, "-c", "import click")]
    ours, bare = (min(measure(corpus, *c).wall for _ in range(20)) for c in commands)
    print(f"--help takes {ours / bare:.1f} times as long as importing click")


_PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part for part in (peers, reruns, connected, growth, memory, start)
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(_PARTS):
        raise SystemExit(f"no part is called {min(unknown)}; they are {', '.join(_PARTS)}")
    for folder in ("src", "codemods"):  # as an installation does
        compileall.compile_dir(_ROOT / folder, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = os.path.join(scratch, "cache")
        corpus = Path(scratch, "corpus")
        for release in _CORPUS:
            if release.kind == "old" and release.name in _RELEASES.split():
                shutil.move(_WORKSPACE.fresh_copy(release), corpus / release.title)
        print(f"{len(list(corpus.iterdir()))} releases, {lines_in(corpus):,} lines")
        for name in names or _PARTS:
            _PARTS[name](corpus)


if __name__ == "__main__":
    main(sys.argv[1:])
