"""Let a file that is migrated in stages end with the bytes that one run gives it.

Each stage puts its imports, helpers and arguments after those that it finds, so their order would
depend on the stages.
"""

from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from mlmigrate.frozen import frozen
from mlmigrate.source.comparing import LineMatcher


class Replacement(NamedTuple):
    """The lines from `start` up to `end`, counted from 0, and the text in their place."""

    start: int
    end: int
    text: str


@frozen
class Ending:
    """An ending turns the file that the last stage would write into the one that one run does."""

    staged: str
    whole: str
    """These are the digests of the two."""
    replacements: Sequence[Replacement]

    @classmethod
    def between(cls, staged: bytes, whole: bytes) -> "Ending":
        old, new = staged.splitlines(keepends=True), whole.splitlines(keepends=True)
        replacements = [
            Replacement(start, end, b"".join(new[first:last]).decode(errors="surrogateescape"))
            for tag, start, end, first, last in LineMatcher(old, new).get_opcodes()
            if tag != "equal"
        ]
        return cls(_digest(staged), _digest(whole), replacements)

    def applied_to(self, data: bytes) -> bytes:
        """Any other bytes stay, as when the user has edited the file or changes are still left."""
        if _digest(data) != self.staged:
            return data
        lines = data.splitlines(keepends=True)
        for start, end, text in reversed(self.replacements):
            lines[start:end] = [text.encode(errors="surrogateescape")]
        result = b"".join(lines)
        return result if _digest(result) == self.whole else data


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]
