"""Print where a package now has names that it has lost: `python namesakes.py DOTTED.NAME...`.

It imports modules, so it runs in a process of its own and not in the user's program.
"""

from __future__ import annotations

import json
import re
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from typing import Iterator

_NOT_OFFERED = re.compile(r"\.(_|tests?\b|testing\b|examples?\b|setup\b|conftest\b|vendor)")
_BUNDLED = re.compile(r"\._?(?:externals?|extern|vendor(?:ed)?|packages|compat)\.(.+)")


def places(package: str, name: str) -> list[str]:
    """Return the shortest public name of each distinct object."""
    found: dict[int, str] = {}
    for module in sorted(_mentioning(package, name), key=lambda each: (each.count("."), each)):
        if not _NOT_OFFERED.search(module):
            with suppress(Exception):  # a module may need what is not installed
                path = f"{module}.{name}"
                owner = import_module(module)
                value = getattr(owner, name) if hasattr(owner, name) else import_module(path)
                home = getattr(value, "__module__", None) or getattr(value, "__name__", package)
                if home.partition(".")[0] == package:
                    found.setdefault(id(value), path)
    return list(found.values())


def private_twin(old: str) -> str | None:
    """Return the name with an underscore before the part that is lost, if that exists."""
    parts = old.split(".")
    lost = next((n for n in range(len(parts)) if not _exists(parts[: n + 1])), 0)
    parts[lost] = f"_{parts[lost]}"
    return ".".join(parts) if lost and _exists(parts) else None


def hidden(old: str) -> str | None:
    """Return the name in the one private module that defines it, below the module that lost it."""
    owner, _, name = old.rpartition(".")
    modules = {m for m in _mentioning(old.partition(".")[0], name) if m.startswith(f"{owner}._")}
    found = [f"{module}.{name}" for module in modules if _exists([*module.split("."), name])]
    return found[0] if len(found) == 1 else None


def unbundled(old: str) -> str | None:
    """Return the name in the separate package, for one of which the library had its own copy."""
    bundled = _BUNDLED.search(old)
    return bundled[1] if bundled and _exists(bundled[1].split(".")) else None


def _whereabouts(old: str) -> dict[str, object]:
    package, *_, name = old.split(".")
    public = places(package, name)
    private = private_twin(old) or hidden(old)
    return {"public": public, "private": private, "unbundled": unbundled(old)}


def _exists(parts: list[str]) -> bool:
    with suppress(Exception):
        value = import_module(parts[0])
        for length, part in enumerate(parts[1:], 2):
            is_member = hasattr(value, part)
            value = getattr(value, part) if is_member else import_module(".".join(parts[:length]))
        return True
    return False


def _mentioning(package: str, name: str) -> Iterator[str]:
    """Yield the modules that define the name, and the packages above them."""
    definition = re.compile(rf"^(?:(?:def|class) {name}\b|{name} *=)".encode(), re.MULTILINE)
    for folder in map(Path, getattr(import_module(package), "__path__", ())):
        for file in folder.rglob("*.py"):
            parts = [package, *file.relative_to(folder).with_suffix("").parts]
            if name in parts[-2:] or definition.search(file.read_bytes()):
                yield from (".".join(parts[:length]) for length in range(1, len(parts) + 1))


if __name__ == "__main__":
    del sys.path[0]  # the probe's modules are not for the package to find
    with redirect_stdout(sys.stderr):
        answer = {old: _whereabouts(old) for old in sys.argv[1:]}
    print(json.dumps(answer))
