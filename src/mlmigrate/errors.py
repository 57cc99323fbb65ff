"""The two ways in which a run goes wrong."""

from dataclasses import dataclass

INTERRUPTED = 130  # the exit status, as a shell reports SIGINT


class UsageError(ValueError):
    """The request makes no sense: a bad range, an unknown rule, a missing path."""


class SourceError(Exception):
    """One file cannot be processed. The message is the cause, without the file's name."""


@dataclass(frozen=True, order=True)
class FileError:
    """A file that was left as it is, and why."""

    path: str
    message: str
