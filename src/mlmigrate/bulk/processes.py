"""Run git and other programs so that none can ask a question or outlast its time."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_GIT_TIMEOUT = 1800
_NO_PROGRAMS = (f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "protocol.ext.allow=never")
_NO_QUESTIONS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_LFS_SKIP_SMUDGE": "1",
}
# These would point git at the repository from whose hook migrate was started.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_running: set[subprocess.Popen[bytes]] = set()


class Failure(Exception):
    """Why one repository could not be done."""


class Finished(NamedTuple):
    status: int | None
    """None if it ran out of time."""
    output: bytes
    errors: bytes


def run(
    command: str | Sequence[str],
    folder: Path,
    timeout: float,
    given: bytes = b"",
    variables: Mapping[str, str] | None = None,
) -> Finished:
    """A string goes to the shell. A session of its own leaves it no terminal to ask on."""
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    # Files, since a program that it leaves behind would hold a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env={**inherited, **_NO_QUESTIONS, **(variables or {})},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        _running.add(process)
        try:
            process.communicate(given, timeout)
            status = process.returncode
        except subprocess.TimeoutExpired:
            _kill(process)
            process.wait()
            status = None
        finally:
            _running.discard(process)
        output.seek(0)
        errors.seek(0)
        return Finished(status, output.read(), errors.read())


def stop_all() -> None:
    for process in list(_running):
        _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()


def git_bytes(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    settings = [word for setting in _NO_PROGRAMS for word in ("-c", setting)]
    status, output, errors = run(["git", *settings, *arguments], folder, _GIT_TIMEOUT, given)
    if status != 0:
        lines = [line.strip() for line in errors.decode(errors="replace").splitlines()]
        cause = "; ".join(line for line in lines if line and not line.startswith("hint:"))
        raise Failure(f"git {arguments[0]}: {'timed out' if status is None else cause}")
    return output


def git(folder: Path, *arguments: str, given: bytes = b"") -> str:
    return os.fsdecode(git_bytes(folder, *arguments, given=given)).strip()


def git_or_nothing(folder: Path, *arguments: str) -> str:
    try:
        return git(folder, *arguments)
    except Failure:
        return ""
