"""Download a release from the package index, and unpack it. Nothing in it is built or run."""

import hashlib
import io
import json
import os
import tarfile
import tempfile
import zipfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import Request, urlopen

from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

_TIMEOUT = 180


def unpack(name: str, version: str, into: Path, *, sdist: bool = False) -> Path:
    """The folder `into/NAME-VERSION`, which is downloaded unless it is there already.

    It holds a wheel if there is one, unless `sdist` asks for the source archive.
    """
    folder = into / f"{name}-{version}"
    if folder.exists():
        return folder
    filename, data = _download(name, version, sdist)
    into.mkdir(parents=True, exist_ok=True)
    # Renamed into place, so that an interrupted run leaves no half of a release.
    with tempfile.TemporaryDirectory(dir=into) as scratch:
        files = Path(scratch, "files")
        if filename.endswith(".tar.gz"):
            with tarfile.open(fileobj=io.BytesIO(data)) as archive:
                archive.extractall(files, filter="data")
        else:
            zipfile.ZipFile(io.BytesIO(data)).extractall(files)
        top = list(files.iterdir())
        (top[0] if len(top) == 1 and top[0].is_dir() else files).rename(folder)
    return folder


def _download(name: str, version: str, sdist: bool) -> tuple[str, bytes]:
    index = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/")
    page = f"{index}/{canonicalize_name(name)}/"
    listing = Request(page, headers={"Accept": "application/vnd.pypi.simple.v1+json"})
    files = [
        file
        for file in json.load(urlopen(listing, timeout=_TIMEOUT))["files"]
        if _version_of(file["filename"]) == Version(version)
        and not (sdist and file["filename"].endswith(".whl"))
    ]
    if not files:
        raise LookupError(f"{page} has no {'source archive' if sdist else 'file'} for {version}")
    file = min(files, key=lambda file: _preference(file["filename"]))
    data = urlopen(urljoin(page, file["url"]), timeout=_TIMEOUT).read()
    digest = hashlib.sha256(data).hexdigest()
    if file["hashes"].get("sha256", digest) != digest:
        raise OSError(f"{file['filename']} does not have the hash that the index gives")
    return file["filename"], data


def _version_of(filename: str) -> Version | None:
    parse = parse_wheel_filename if filename.endswith(".whl") else parse_sdist_filename
    try:
        return parse(filename)[1]
    except ValueError:  # an egg or an installer
        return None


def _preference(filename: str) -> tuple[bool, bool, str]:
    """The same file on every platform."""
    return not filename.endswith("-any.whl"), not filename.endswith(".whl"), filename
