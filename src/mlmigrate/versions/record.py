"""The file that says which lines of a partly migrated project are still old.

migrate's own edits remove the evidence that dated the code, so what is left needs it written down.
"""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from pathlib import Path
from typing import Any

from packaging.version import Version

from mlmigrate.errors import UsageError
from mlmigrate.frozen import frozen
from mlmigrate.plans.endings import Ending, Replacement
from mlmigrate.source.discovery import display_path
from mlmigrate.source.paths import ancestors

NAME = ".migrate-remaining.json"
FORMAT = 1
_ABOUT = (
    "These lines are still written for the versions named with them. Commit this file with the "
    "code. migrate updates it, and removes it with the last line."
)
_LONGEST_LINE = 200


@frozen
class Remainder:
    """What is left in one subproject."""

    home: Path
    """A folder, or a file that is a subproject by itself."""
    versions: Mapping[str, tuple[Version, Version]]
    """The two ends of each pack's interval."""
    lines: Mapping[Path, Sequence[str]]
    endings: Mapping[Path, Ending] = field(default_factory=dict)
    written: Mapping[Path, Sequence[str]] = field(default_factory=dict)
    """migrate has written these lines, which would be reported as long as the code looks old."""

    @property
    def location(self) -> Path:
        return record_location(self.home)

    def holds(self, file: Path, line: str) -> bool:
        """A line is known by its text, so that it may move, also along with a renamed file."""
        return any(
            _squeezed(line_key(line)) in map(_squeezed, lines)
            for other, lines in self.lines.items()
            if other == file or not other.exists()
        )


@frozen
class Record:
    data: bytes
    remainders: Sequence[Remainder]


def record_location(home: Path) -> Path:
    return (home if home.is_dir() else home.parent) / NAME


def line_key(line: str) -> str:
    return " ".join(line.split())[:_LONGEST_LINE]


def _squeezed(line: str) -> str:
    """A formatter's choice of spaces and quotes makes no new line."""
    return line.replace(" ", "").replace('"', "'")


def records_above(files: Iterable[Path]) -> dict[Path, Record]:
    folders = {folder for file in files for folder in ancestors(file)}
    locations = (folder / NAME for folder in sorted(folders))
    return {location: _read(location) for location in locations if os.path.isfile(location)}


def remainders_in(records: Mapping[Path, Record]) -> list[Remainder]:
    return [left for record in records.values() for left in record.remainders]


def encode(remainders: Iterable[Remainder]) -> bytes | None:
    """With nothing left there is no file."""
    rows = [_row(left) for left in sorted(remainders, key=lambda left: left.home)]
    record = {"format": FORMAT, "about": _ABOUT, "remaining": rows}
    return f"{json.dumps(record, indent=2)}\n".encode() if rows else None


def _row(left: Remainder) -> dict[str, object]:
    row: dict[str, object] = {
        "in": _relative(left.home, left),
        "versions": {name: list(map(str, ends)) for name, ends in left.versions.items()},
        "lines": {_relative(file, left): lines for file, lines in sorted(left.lines.items())},
    }
    if left.written:
        row["written"] = {_relative(file, left): own for file, own in sorted(left.written.items())}
    if left.endings:
        row["endings"] = {
            _relative(file, left): {"from": end.staged, "to": end.whole, "lines": end.replacements}
            for file, end in sorted(left.endings.items())
        }
    return row


def _ending(row: Mapping[str, Any]) -> Ending:
    lines = [Replacement(int(start), int(end), str(text)) for start, end, text in row["lines"]]
    return Ending(row["from"], row["to"], lines)


def _relative(file: Path, left: Remainder) -> str:
    return Path(os.path.relpath(file, left.location.parent)).as_posix()


def _read(location: Path) -> Record:
    def inside(name: str) -> Path:
        return Path(os.path.normpath(location.parent / name))

    def lines_in(files: Mapping[str, list[str]]) -> dict[Path, list[str]]:
        return {inside(name): list(map(line_key, lines)) for name, lines in files.items()}

    try:
        data = location.read_bytes()
        record = json.loads(data)
        if record["format"] != FORMAT:
            raise UsageError(f"{display_path(location)} is from a newer migrate; upgrade this one")
        remainders = [
            Remainder(
                inside(row["in"]),
                {name: (Version(a), Version(b)) for name, (a, b) in row["versions"].items()},
                lines_in(row["lines"]),
                {inside(name): _ending(end) for name, end in row.get("endings", {}).items()},
                lines_in(row.get("written", {})),
            )
            for row in record["remaining"]
        ]
    except UsageError:
        raise
    except (AttributeError, KeyError, OSError, TypeError, ValueError) as error:
        raise UsageError(
            f"{display_path(location)} is damaged ({error}). Restore it, or delete it and give the "
            "old versions as ranges."
        ) from None
    return Record(data, [left for left in remainders if left.location == location])
