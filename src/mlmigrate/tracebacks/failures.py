"""An error or a warning, as read from a paste."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple


class Form(Enum):
    """The form says what kind of name a message complains about."""

    MODULE = auto()
    MEMBER = auto()
    """A module lacks it."""
    ATTRIBUTE = auto()
    VARIABLE = auto()
    KEYWORD = auto()
    DEPRECATED = auto()


_NAME = r"""['"`]?(?P<name>[\w.]*\w)['"`]?"""
_OWNER = r"""['"`]?(?P<owner>[\w.]*\w)['"`]?"""
_REMOVED = r"^`(?:\w+\.)*(?P<name>\w+)` (?:was|has been) removed"
_MISSING = {
    Form.MODULE: [f"No module named {_NAME}"],
    Form.MEMBER: [
        f"cannot import name {_NAME}(?: from (?!partially){_OWNER})?",
        f"^[Mm]odule {_OWNER} has no attribute {_NAME}",
    ],
    Form.ATTRIBUTE: [f"has no attribute {_NAME}", _REMOVED],
    Form.VARIABLE: [f"name {_NAME} is not defined"],
    Form.KEYWORD: [
        rf"(?P<owner>\w+)(?:\.__init__)?\(\) got an unexpected keyword argument {_NAME}"
    ],
    Form.DEPRECATED: [r"(?:[`'.](?:\w+\.)*)(?P<name>\w+)\W*(?:\w+ ){1,4}deprecated"],
}


class Frame(NamedTuple):
    path: str
    """The path has forward slashes, and is empty for a notebook's cell."""
    line: int
    source: str = ""


class Missing(NamedTuple):
    """The name that a message complains about."""

    form: Form
    name: str
    owner: str


@dataclass(frozen=True)
class Failure:
    kind: str
    message: str
    """It may go on for some lines, and starts with those of any errors that only relayed it."""
    headline: str
    frames: tuple[Frame, ...] = ()
    """The innermost comes last."""
    cause: "Failure | None" = None

    @property
    def is_warning(self) -> bool:
        return self.kind.endswith("Warning")

    @property
    def is_import(self) -> bool:
        return self.kind in ("ImportError", "ModuleNotFoundError")

    @property
    def is_syntax(self) -> bool:
        return self.kind in ("SyntaxError", "TabError")

    @cached_property
    def missing(self) -> Missing | None:
        return missing_in(self.headline)

    @property
    def code(self) -> str:
        """All that the paste shows of the program."""
        return "\n".join(f"{frame.path} {frame.source}" for frame in self.frames)


def missing_in(headline: str) -> Missing | None:
    message = headline.partition(": ")[2][:500]
    for form, patterns in _MISSING.items():
        for pattern in patterns:
            if found := re.search(pattern, message):
                return Missing(form, found["name"], found.groupdict().get("owner") or "")
    return None
