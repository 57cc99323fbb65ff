"""What an environment is built from, and how that can fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

Say = Callable[[str], object]
"""Gets each line of progress, and each remark that the user should see."""


@dataclass(frozen=True)
class Recipe:
    python: str
    """A release such as `3.7`, or the path of an interpreter."""
    requirements: tuple[str, ...]
    """It is spelt as in a requirements file, without options."""
    date: str | None = None
    """What has no exact pin is chosen as on this day, such as `2020-03-01`."""
    undated: tuple[str, ...] = ()
    """The date does not hold for these packages."""
    builds_sources: bool = False
    """It says whether packages without a wheel may be built, which runs their code."""
    cpu: bool = False
    """It says whether uv is to take CPU builds from their makers' index, where it knows of any."""
    without: tuple[str, ...] = ()
    """Packages that are left out, even if others require them."""
    built: tuple[str, ...] | None = None
    """If sources may be built, these are the only ones. None allows any."""
    unbuilt: tuple[str, ...] = ()
    """These have failed to build, so only their wheels count."""
    later_date: str | None = None
    """This day holds for the undated packages instead."""


class CannotBuild(Exception):
    """The environment cannot be built. The message says why, and what may help."""


class Conflict(CannotBuild):
    """No set of releases satisfies the requirements."""

    def __init__(self, message: str, python: str, sources: Sequence[str] = ()) -> None:
        """`sources` are the packages of which a source release might have done."""
        super().__init__(message)
        self.python = python
        self.sources = sources


class BuildFailure(CannotBuild):
    """A package could not be built from its source."""

    def __init__(self, message: str, package: str) -> None:
        super().__init__(message)
        self.package = package
