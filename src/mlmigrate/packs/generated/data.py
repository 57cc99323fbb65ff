"""Read the files that `make data` writes. Each is read when it is first needed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from mlmigrate.errors import UsageError
from mlmigrate.libraries.signatures import parse_signature
from mlmigrate.packs.generated.evolution import Evolution

FORMAT = 1
_SIGNATURES = "signatures.tsv"


class GeneratedData:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @property
    def exists(self) -> bool:
        return (self._folder / _SIGNATURES).is_file()

    @cached_property
    def releases_read(self) -> list[str]:
        """The minor releases that the data comes from, which may be a sample."""
        origin = next(line for line in self._lines(_SIGNATURES) if line.startswith("# From "))
        return re.findall(r" (\d+\.\d+)", origin)

    @cached_property
    def moves(self) -> dict[str, tuple[str, str]]:
        """For each name that moved: the first release without it, and its new path."""
        rows = (line.split("\t") for line in self._rows("moved.tsv"))
        return {old: (release, new) for old, release, new in rows}

    @cached_property
    def kept(self) -> set[str]:
        """The names, and the keywords as `a.f(k=)`, that rows retire and the newest release has."""
        return set(self._rows("kept.tsv"))

    def results(self, spellings: Collection[str]) -> dict[str, str]:
        """The class that each callable gives, by the path among `spellings` if it has one there."""
        found: dict[str, str] = {}
        for line in self._rows("returns.tsv"):
            paths = line.split()
            found |= dict.fromkeys(paths, next(filter(spellings.__contains__, paths), paths[0]))
        for path in spellings:
            found.pop(path, None)
        return found

    @cached_property
    def last_words(self) -> Mapping[str, list[str]]:
        """The unparsed rows for the callables of each name."""
        rows = defaultdict(list)
        for line in self._rows(_SIGNATURES):
            word, _, rest = line.partition("\t")
            rows[word].append(rest)
        return dict(rows)

    def evolution(self, path: str) -> Evolution | None:
        """The result is None if every call that ever bound to the callable still does."""
        owner, _, word = path.rpartition(".")
        for row in self.last_words.get(word, ()):
            kind, owners, *dated = row.split("\t")
            if f" {owner} " in f" {owners} ":
                pairs = (text.partition(" ") for text in dated)
                signatures = {release: parse_signature(text) for release, _, text in pairs}
                return Evolution(signatures, takes_self=kind == "method")
        return None

    def paths(self) -> Iterator[str]:
        """Those that have an evolution."""
        for word, rows in self.last_words.items():
            yield from (f"{owner}.{word}" for row in rows for owner in row.split("\t")[1].split())

    def _rows(self, name: str) -> Iterator[str]:
        return (line for line in self._lines(name) if not line.startswith("#"))

    def _lines(self, name: str) -> list[str]:
        path = self._folder / name
        lines = path.read_text("utf-8").splitlines() if path.is_file() else []
        if lines and not lines[0].endswith(f"(format {FORMAT})"):
            raise UsageError(f"{path}: this migrate reads generated data of format {FORMAT}")
        return lines
