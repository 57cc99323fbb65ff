"""Time `migrate bulk` on 200 repositories made from old releases on PyPI.

    python benchmarks/bulk.py build/fleet

The folder keeps the repositories for the next run. None of their code is run.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import Request, urlopen

_PACKAGES = (
    "tez pytorch-crf torchcontrib efficientnet-pytorch torchsummary torch-optimizer thop "
    "pytorch-ignite keras-tcn segmentation-models image-classifiers efficientnet torchinfo "
    "vit-pytorch reformer-pytorch performer-pytorch byol-pytorch linear-attention-transformer "
    "x-transformers"
)
_SIZE, _SMALL, _MOST_OF_ONE = 200, 20, 20


def build(fleet: Path) -> list[Path]:
    index = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/")
    for package in _PACKAGES.split():
        if len(list(fleet.glob("*"))) >= _SIZE:
            break
        page = f"{index}/{package}/"
        listing = Request(page, headers={"Accept": "application/vnd.pypi.simple.v1+json"})
        files = sorted(json.load(urlopen(listing))["files"], key=lambda file: file["upload-time"])
        for file in [f for f in files if f["filename"].endswith("any.whl")][:_MOST_OF_ONE]:
            folder = fleet / Path(file["filename"]).stem
            if not folder.exists():
                wheel = urlopen(urljoin(page, file["url"])).read()
                zipfile.ZipFile(io.BytesIO(wheel)).extractall(folder)
                git = ["git", "-C", str(folder), "-c", "user.name=b", "-c", "user.email=b@b"]
                dated = os.environ | {"GIT_COMMITTER_DATE": file["upload-time"]}
                for command in ("init -q", "add .", "commit -qm release"):
                    subprocess.run([*git, *command.split()], check=True, env=dated)
    return sorted(fleet.resolve().iterdir())[:_SIZE]


def measure(repositories: list[Path], jobs: int) -> tuple[float, int]:
    """Repositories a second, and the peak memory of the coordinating process in kB (Linux)."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "list").write_text("\n".join(map(str, repositories)))
        command = [str(Path(sys.executable).with_name("migrate")), "bulk", "list", "--out", "out"]
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen([*command, f"-j{jobs}"], cwd=scratch, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2]
            peak = int(status.split()[0]) if status else peak
            time.sleep(0.05)
        rate = len(repositories) / (time.perf_counter() - start)
        totals = json.loads(Path(scratch, "out/report.json").read_text())["totals"]
    print(f"{len(repositories)} at -j{jobs}: {rate:.2f} a second, {peak // 1024} MB, {totals}")
    return rate, peak


def main(fleet: Path) -> None:
    repositories = build(fleet)
    _, small = measure(repositories[:: _SIZE // _SMALL], 2)
    two, large = measure(repositories, 2)
    one, _ = measure(repositories, 1)
    print(f"throughput, two workers to one: {two / one:.2f}")
    print(f"memory, {_SIZE} repositories to {_SMALL}: {large / small:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
