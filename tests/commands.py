"""Run the command as a user does."""

import os
import pty
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
OLD = "import torch\nloss = torch.ones(2).sum(0)\nprint(loss.data[0])\n"
NEW = "import torch\nloss = torch.ones(2).sum(0)\nprint(loss.item())\n"
RANGE = {"torch": "0.3..2.x"}


def environment(**extra):
    inherited = {
        key: value for key, value in os.environ.items() if "COLOR" not in key and key != "VISUAL"
    }
    return inherited | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "TERM": "xterm", **extra}


def shell(command, input=None, **extra):
    words, env = ["bash", "-c", command], environment(**extra)
    return subprocess.run(words, input=input, capture_output=True, text=True, env=env)


def on_terminal(command, **extra):
    """All that a pseudo-terminal shows."""
    ours, theirs = pty.openpty()
    words = ["bash", "-c", command]
    with subprocess.Popen(words, stdout=theirs, stderr=theirs, env=environment(**extra)):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(ours)
    return shown.decode()


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)
