"""Read errors and warnings out of a paste.

Each pattern may start anywhere in a line, so no log format has to be known.
"""

import re
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from mlmigrate.tracebacks.failures import Failure, Frame
from mlmigrate.tracebacks.pastes import plain_lines, stored_outputs, without_prefix

_PATH = r"(?<![^\s>\]])(?P<path>\S{1,400}\.pyx?)"
_LINE = r"(?P<line>\d{1,9})"
_CELL = r"(?P<path>)(?:<ipython-input-[\w-]+>|(?:Cell|Input) In ?\[\d*\])"
_FRAMES_ABOVE_SOURCE = [
    re.compile(rf'File "?(?P<path>[^"]{{1,400}})"?, line {_LINE}'),  # CPython
    re.compile(rf"{_PATH}:{_LINE}(?:: in \S+| [\w<>]+(?: +\*+)?)$"),  # pytest, TensorFlow
]
_FRAMES_ABOVE_LISTING = [  # IPython and rich
    re.compile(rf"{_CELL}(?:, line {_LINE}|,? in |$)"),
    re.compile(rf"(?:File )?{_PATH}(?::{_LINE},?)? in [\w<]"),
    re.compile(rf"File {_PATH}:{_LINE}$"),
]
_LISTED = re.compile(rf"[\s>]*(?P<arrow>-*> ?|❱ )?\s*{_LINE}(?:\s|$)(?P<source>.*)")
_ARROW = re.compile(rf"(?:-+>|❱) *{_LINE}(?:\s|$)(?P<source>.*)")
_PYTEST_SOURCE = re.compile(r">\s{3,}(\S.*)")
_PYTEST_FRAME = re.compile(rf"{_PATH}:{_LINE}:(?: (?P<kind>[A-Z]\w+))?$")
_WARNINGS = [
    re.compile(rf"(?<!\S)(?P<path>\S{{1,400}}):{_LINE}: (?P<kind>\w*Warning): (?P<text>.*)"),
    re.compile(rf"From (?P<path>\S{{1,400}}):{_LINE}: (?P<kind>)(?P<text>.* deprecated.*)"),
]
_ERROR = re.compile(
    r"(?<![\w.'\"(])(?:\w{1,40}\.){0,8}"
    r"(?P<kind>(?:[A-Z]\w{0,60})?(?:Error|Exception|Warning)|StopIteration|KeyboardInterrupt"
    r"|(?:(?<=re\.)|(?<=\.py: ))error)(?:: ?(?P<text>.*)|$)"
)
# Any class may be raised, so its place alone marks it: at the margin, under a frame's source.
_RAISED = re.compile(r"(?:\w{1,40}\.){0,8}(?P<kind>[A-Z][a-z]\w{0,60}): (?P<text>.*)")
_RELAY = re.compile(r"Caught \w+ in |in (?:user|converted) code\b|Graph execution error")
_IN_CODE = re.compile(r"\b(?:except|raise|class|import|as)\b[^:]*$")
_MOST_MESSAGE_LINES = 30
_MOST_WARNING_LINES = 2
_LONGEST_RELAY = 4000  # characters
_LONGEST_RELAYED_LINE = 200
# Looking for these pieces first spares most lines of a long log the slower patterns.
_ERROR_PIECES = ("rror", "xception", "arning", "Iter", "Interrupt")
_FRAME_PIECES = ("line ", ".py", "In", "<")


def read_failures(text: str) -> list[Failure]:
    """Return the failures in order. An error that led to another is that one's `cause`."""
    return read_log(text).failures


class Log(NamedTuple):
    failures: list[Failure]
    mentions: int
    """So many more errors are only mentioned, as those are that a program has got over."""


def read_log(text: str) -> Log:
    outputs = stored_outputs(text)
    parts = [_Reader().read(part) for part in ([text] if outputs is None else outputs)]
    failures = [failure for found in parts for failure in _raised(found)]
    return Log(failures, sum(map(len, parts)) - len(failures))


def _raised(failures: list[Failure]) -> list[Failure]:
    has_traceback = any(f.frames and not f.is_warning for f in failures)
    return [f for f in failures if f.frames or f.kind == "error" or not has_traceback]


class _Link(Enum):
    CAUSE = auto()
    """The next failure was raised `from` the last."""
    HANDLING = auto()
    """It was raised while the last was being handled."""


class _Reader:
    def __init__(self) -> None:
        self._failures: list[Failure] = []
        self._frames: list[Frame] = []
        self._relayed = ""
        self._link: _Link | None = None
        """This says how the last failure is chained to the next."""
        self._prefix: str | None = None
        """This is the log's prefix on the last frame, while its source is due."""
        self._is_listing = False
        self._marked = ""
        """The source that pytest has marked, whose place comes later."""
        self._room = 0
        """So many more lines may belong to the last message."""

    def read(self, text: str) -> list[Failure]:
        steps = (self._border, self._listing, self._warning, self._frame, self._error, self._rest)
        for line in filter(None, plain_lines(text)):
            for step in steps:
                if step(line):  # the line is dealt with
                    break
        if self._relayed:
            self._add(self._relayed.partition(":")[0], self._relayed.partition("\n")[0])
        return self._failures

    def _border(self, line: str) -> bool:
        if "direct cause of the following" in line or "During handling of the above" in line:
            self._link = _Link.CAUSE if "direct" in line else _Link.HANDLING
        elif "Traceback (most recent call last)" not in line:
            return False
        elif not self._relayed:
            self._frames = []
        self._room, self._prefix, self._is_listing = 0, None, False
        return True

    def _listing(self, line: str) -> bool:
        if not self._is_listing:
            return False
        if marked := _ARROW.search(line):
            source = marked["source"].strip()
            self._frames[-1] = Frame(self._frames[-1].path, int(marked["line"]), source)
        elif not _LISTED.match(without_prefix(line, self._prefix or "")):
            return False
        return True

    def _warning(self, line: str) -> bool:
        if "arning: " not in line and "From " not in line:
            return False
        warning = next(filter(None, (pattern.search(line) for pattern in _WARNINGS)), None)
        if warning:
            kind = warning["kind"] or "Warning"
            headline = f"{kind}: {warning['text']}"
            self._failures.append(Failure(kind, headline, headline, (_frame(warning),)))
            self._room = _MOST_WARNING_LINES
        return warning is not None

    def _frame(self, line: str) -> bool:
        if not any(piece in line for piece in _FRAME_PIECES):
            return False
        if found := _PYTEST_FRAME.search(line):
            self._pytest_frame(_frame(found)._replace(source=self._marked), bool(found["kind"]))
            return True
        for pattern in (*_FRAMES_ABOVE_SOURCE, *_FRAMES_ABOVE_LISTING):
            if found := pattern.search(line):
                self._frames.append(_frame(found))
                self._prefix, self._room = line[: found.start()], 0
                self._is_listing = pattern in _FRAMES_ABOVE_LISTING
                return True
        return False

    def _pytest_frame(self, frame: Frame, is_innermost: bool) -> None:
        if is_innermost and self._failures:
            last = self._failures[-1]
            self._failures[-1] = replace(last, frames=(*last.frames, frame))
        else:
            self._frames.append(frame)
        self._marked, self._room = "", 0

    def _error(self, line: str) -> bool:
        found = _ERROR.search(line) if any(piece in line for piece in _ERROR_PIECES) else None
        if found is None and self._prefix == "  " and self._frames[-1].source:
            found = _RAISED.match(line)
        if found is None or _IN_CODE.search(line[: found.start()]):
            return False
        if self._room and self._failures[-1].frames and not self._failures[-1].is_warning:
            return False
        headline = f"{found['kind']}: {found['text'] or ''}".strip("`* :")
        if headline.count("`") % 2:  # stripping took the closing one
            headline += "`"
        if _RELAY.search(headline):
            self._relayed += headline + "\n"
            self._prefix, self._is_listing = None, False
        else:
            self._add(found["kind"], headline)
        return True

    def _add(self, kind: str, headline: str) -> None:
        frames, cause = tuple(self._frames), None
        if self._link and self._failures:
            cause = self._failures.pop()
            # A handler that fails for reasons of its own has dealt with the first error.
            last = frames[-1].source if frames else ""
            if self._link is _Link.HANDLING and last and not last.startswith("raise"):
                cause = None
        self._failures.append(Failure(kind, self._relayed + headline, headline, frames, cause))
        self._frames, self._relayed, self._link = [], "", None
        self._room, self._prefix, self._is_listing = _MOST_MESSAGE_LINES, None, False

    def _rest(self, line: str) -> bool:
        if self._prefix is not None:
            if not self._frames[-1].source and not _is_elision(line):
                source = without_prefix(line, self._prefix)
                self._frames[-1] = self._frames[-1]._replace(source=source)
        elif marked := _PYTEST_SOURCE.match(line):
            self._marked, self._room = marked[1], 0
        elif self._room:
            last = self._failures[-1]
            if last.headline == last.kind and line.startswith("`"):  # it began with a line break
                last = replace(last, headline=f"{last.kind}: {line}")
            self._failures[-1] = replace(last, message=f"{last.message}\n{line}")
            self._room -= 1
        elif self._relayed and len(self._relayed) < _LONGEST_RELAY:
            self._relayed += line[:_LONGEST_RELAYED_LINE] + "\n"
        return True


def _frame(found: re.Match[str]) -> Frame:
    path = found["path"].replace("\\", "/").replace("//", "/")
    is_cell = re.search(r"<ipython-input|ipykernel_(?:\d+/|launcher)|ipython-input-\d", path)
    return Frame("" if is_cell else path, int(found["line"] or 0))


def _is_elision(line: str) -> bool:
    return not line.strip(" >^~.()`") or "[Previous line repeated" in line
