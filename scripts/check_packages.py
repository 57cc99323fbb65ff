"""Check the first releases that packages/known.toml names, by installing and importing them.

    python scripts/check_packages.py [3.11 | 3.12 | 3.13]...

Each Python gets one environment with the lowest releases that [oldest] and [beside] allow next to
today's NumPy. The script prints each that does not import, and each that was not tried because
another needs a later one. A first release that is built for one Python is left to wheels.tsv.

torch, TensorFlow and JAX are not installed. Run the script on the oldest Python, with torch and
torchvision: the packages that need them are tried there, with those.
"""

import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Mapping
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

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
    *("torch", "torchaudio", "torchvision", "tensorflow", "tensorflow-cpu", "keras"),
    *("jax", "jaxlib", "nvidia-nccl-cu12"),
    *("opencv-python", "opencv-contrib-python", "opencv-contrib-python-headless"),  # one will do
)
_IMPORT_EACH = """
import os, sys, warnings
warnings.simplefilter("ignore")
import numpy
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


def first_releases(python: str) -> dict[str, Version]:
    """A number of [oldest] is tried on the newest Python that it stands for."""
    table, packages = tomllib.loads(_TABLE.read_text("utf-8")), known_packages()
    rows = (_TABLE.parent / "generated/wheels.tsv").read_text("utf-8").splitlines()
    compiled = {row.split("\t")[0] for row in rows if row.count("\t") > 1 or row[-1] == "-"}
    later = [Version(other) for other in _PYTHONS[_PYTHONS.index(python) + 1 :]]
    firsts, due = {}, set()
    for name in table["oldest"]:
        firsts[name] = packages.oldest_for(name, Version(python)) or Version("0")
        is_last = all(packages.oldest_for(name, other) != firsts[name] for other in later)
        if python == _PYTHONS[0] if name in _ON_TORCH else is_last and name not in compiled:
            due.add(name)
    for line in " ".join([*table["beside"], *table["beside"].values()]).split():
        name, _, first = line.partition(">=")
        if first and Version(first) > firsts.get(name, Version("0")):
            firsts[name] = Version(first)
            due |= {name} if python == _PYTHONS[0] else set()
    firsts["numpy"] = Version(installed_packs()["numpy"].releases[-1])
    return {name: firsts[name] for name in sorted({*due, "numpy"}.difference(_LEFT_OUT))}


def failures(python: str, firsts: Mapping[str, Version], scratch: Path) -> list[str]:
    folder, without = scratch / "environment", scratch / "without.txt"
    without.write_text("\n".join(_LEFT_OUT), "utf-8")
    _uv(["venv", "--python", find_python(python, print).path, folder])
    options = ["--only-binary=:all:", "--resolution=lowest-direct", f"--excludes={without}"]
    floors = "\n".join(f"{name}>={first}" for name, first in firsts.items())
    _uv(["pip", "install", f"--python={folder}", *options, "--requirements=-"], floors)
    site = folder / f"lib/python{python}/site-packages"
    if python == _PYTHONS[0]:
        for name in ("torch", "torchvision"):  # and none of the other packages beside them
            for top in {file.parts[0] for file in distribution(name).files or ()} - {".."}:
                (site / top).symlink_to(str(distribution(name).locate_file(top)))
    installed = {canonicalize_name(d.name): d for d in distributions(path=[str(site)])}
    releases = {name: installed[canonicalize_name(name)] for name in firsts}
    later = [
        f"{name} {release.version}"
        for name, release in releases.items()
        if Version(release.version).release[:2] != (*firsts[name].release, 0)[:2]
    ]
    print(f"Python {python}: {len(firsts)} packages, these in a later release: {', '.join(later)}")
    modules = sorted({module for release in releases.values() for module in _modules_of(release)})
    command = [str(folder / "bin/python"), "-I", "-c", _IMPORT_EACH, *modules]
    return subprocess.check_output(command, text=True, cwd=scratch).splitlines()


def _modules_of(release: Distribution) -> list[str]:
    """Return its outermost packages, or else its plain modules."""
    files = [file for file in release.files or () if file.suffix == ".py"]
    packages = [file.parts[:-1] for file in files if file.name == "__init__.py"]
    depth = min(map(len, packages), default=0)
    names = [".".join(parts) for parts in packages if len(parts) == depth]
    names = names or [file.stem for file in files if len(file.parts) == 1]
    return [name for name in names if not name.startswith(("_", "test", "integrations"))]


def _uv(arguments: list[str | Path], given: str = "") -> None:
    finished = run_uv(arguments, given)
    if finished.status != 0:
        sys.exit(complaint(finished))


def main(pythons: list[str]) -> int:
    status = 0
    for python in pythons or _PYTHONS:
        with tempfile.TemporaryDirectory() as scratch:
            for failure in failures(python, first_releases(python), Path(scratch)):
                print(f"  {failure}", flush=True)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
