"""Check the first releases that packages/known.toml names, by installing and importing them.

    python scripts/check_packages.py [3.11 | 3.12 | 3.13 | beside]...

For a Python, one environment gets the first releases of [oldest], as a frozen file may be left
with them. Those that are built for each Python are left to generated/wheels.tsv. For `beside`, the
oldest Python gets the newest packages on the left of that table, and the first releases on its
right. A release is printed if it does not import, or if its metadata refuses one on the left.

torch and TensorFlow are not installed. Run the script on the oldest Python, with torch: the
packages that need torch are tried there, with that one.
"""

import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator, Mapping
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlmigrate.packs.installed import installed_packs
from mlmigrate.pins.packages import known_packages
from mlmigrate.runtime.pythons import find_python
from mlmigrate.runtime.uv_command import complaint, run_uv

_TABLE = Path(__file__).parents[1] / "codemods/mlmigrate_codemods/packages/known.toml"
_PYTHONS = ("3.11", "3.12", "3.13")
_ON_TORCH = ("accelerate", "kornia", "lightning", "pytorch-lightning", "timm", "torchmetrics")
_LEFT_OUT = (
    "torch",
    "torchaudio",
    "torchvision",
    "tensorflow",
    "tensorflow-cpu",
    "keras",
    "jax",
    "jaxlib",
)
_LEFT_OUT_TOO = ("nvidia-nccl-cu12", "opencv-python", "opencv-contrib-python")  # large, or twins
_IMPORT_EACH = """
import os, sys, warnings
warnings.simplefilter("ignore")
for module in sys.argv[1:]:
    if os.fork() == 0:
        try:
            __import__(module)
        except BaseException as error:
            print(module, "does not import:", repr(error)[:200], flush=True)
        os._exit(0)
    if os.wait()[1]:
        print(module, "crashes", flush=True)
"""


def oldest_on(python: str) -> dict[str, Version]:
    """A number that stands for several Pythons is tried on the newest of them."""
    packages, here = known_packages(), Version(python)
    rows = (_TABLE.parent / "generated/wheels.tsv").read_text("utf-8").splitlines()
    compiled = {row.partition("\t")[0] for row in rows if row.count("\t") > 1 or row[-1] == "-"}
    chosen = {}
    for name in tomllib.loads(_TABLE.read_text("utf-8"))["oldest"]:
        first = packages.oldest_for(name, here) or Version("0")
        later = (packages.oldest_for(name, Version(p)) for p in _PYTHONS if Version(p) > here)
        is_tried_here = python == _PYTHONS[0] if name in _ON_TORCH else first not in later
        if is_tried_here and name not in compiled:
            chosen[name] = first
    return chosen


def beside_the_newest() -> tuple[dict[str, Version], list[str]]:
    """The highest first release of each package on the right, and the packages on the left."""
    rows = tomllib.loads(_TABLE.read_text("utf-8"))["beside"]
    firsts: dict[str, Version] = {}
    for name, first in (line.split(">=") for lines in rows.values() for line in lines.split()):
        own = known_packages().oldest_for(name, Version(_PYTHONS[0])) or Version("0")
        firsts[name] = max(Version(first), firsts.get(name, own))
    numpy = f"numpy=={installed_packs()['numpy'].releases[-1]}.*"
    return firsts, [numpy, *(condition for condition in rows if not condition.startswith("numpy"))]


def failures(python: str, firsts: Mapping[str, Version], others: list[str]) -> Iterator[str]:
    left_out = [*_LEFT_OUT, *_LEFT_OUT_TOO]
    floors = [f"{name}>={first}" for name, first in firsts.items() if name not in left_out]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "environment")
        _uv(["venv", "--python", find_python(python, print).path, folder])
        options = [f"--python={folder}", "--only-binary=:all:", "--quiet"]
        lowest = ["--no-deps", "--resolution=lowest", "--no-header", "--no-annotate"]
        exact = _uv(["pip", "compile", "-", *lowest, *options], "\n".join(floors)).split()
        others = [line for line in others if Requirement(line).name not in left_out]
        Path(scratch, "pins").write_text("\n".join([*exact, *others]), "utf-8")
        Path(scratch, "without").write_text("\n".join(left_out), "utf-8")
        lists = [f"--{flag}={scratch}/pins" for flag in ("requirements", "overrides")]
        _uv(["pip", "install", *lists, f"--excludes={scratch}/without", *options])
        site = folder / f"lib/python{python}/site-packages"
        if python == _PYTHONS[0]:
            (site / "torch.pth").write_text(str(distribution("torch").locate_file("")), "utf-8")
        installed = {canonicalize_name(d.name): d for d in distributions(path=[str(site)])}
        tried = [release for name, release in installed.items() if name in firsts]
        print(f"Python {python}: trying {len(tried)} releases")
        left = {Requirement(line).name for line in others}
        for release in tried:
            for needed in (r for r in map(Requirement, release.requires or ()) if not r.marker):
                name = canonicalize_name(needed.name)
                if name in left and installed[name].version not in needed.specifier:
                    yield f"{release.name} {release.version} needs {needed}"
        modules = sorted({module for release in tried for module in _modules_of(release)})
        command = [str(folder / "bin/python"), "-I", "-c", _IMPORT_EACH, *modules]
        yield from subprocess.check_output(command, text=True, cwd=scratch).splitlines()


def _modules_of(release: Distribution) -> list[str]:
    """Its outermost packages, or else its plain modules."""
    files = [file for file in release.files or () if file.suffix == ".py"]
    packages = [file.parts[:-1] for file in files if file.name == "__init__.py"]
    depth = min(map(len, packages), default=0)
    names = [".".join(parts) for parts in packages if len(parts) == depth]
    names = names or [file.stem for file in files if len(file.parts) == 1]
    return [name for name in names if not name.startswith(("_", "test", "integrations"))]


def _uv(arguments: list[str | Path], given: str = "") -> str:
    finished = run_uv(arguments, given)
    if finished.status != 0:
        sys.exit(complaint(finished))
    return finished.output.decode()


def main(parts: list[str]) -> int:
    status = 0
    for part in parts or [*_PYTHONS, "beside"]:
        is_beside = part == "beside"
        firsts, others = beside_the_newest() if is_beside else (oldest_on(part), [])
        for failure in failures(_PYTHONS[0] if is_beside else part, firsts, others):
            print(f"  {failure}", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
