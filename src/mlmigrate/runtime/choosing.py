"""Choose the Python on which a project's requirements have wheels."""

from mlmigrate.pins.needs import Needs
from mlmigrate.runtime.installing import has_wheels
from mlmigrate.runtime.pythons import find_python
from mlmigrate.runtime.recipes import CannotBuild, Say
from mlmigrate.runtime.relaxing import fitting_lines


def fittest_python(needs: Needs, say: Say) -> str:
    """Only the pins of imported packages count, as the others can give way at little cost."""
    lacking: dict[str, set[str]] = {}
    for release in (needs.python, *needs.other_pythons) if needs.other_pythons else ():
        lacking[release] = _without_wheels(release, needs.imported_pins)
        if not lacking[release]:
            break
    for release in sorted(lacking, key=lambda release: len(lacking[release])):
        if release == needs.python:
            break
        if _can_be_had(release, say):
            gained = ", ".join(sorted(lacking[needs.python] - lacking[release]))
            say(f"Python {release} is used, as these do not install on {needs.python}: {gained}")
            return release
    return needs.python


def python_with_all_wheels(needs: Needs, say: Say) -> str:
    """Another Python than the first is taken only if all the requirements resolve there."""
    lines = [need.line for need in needs.packages if not need.is_source]
    if not needs.other_pythons or has_wheels(needs.python, lines):
        return needs.python
    for release in needs.other_pythons:
        if has_wheels(release, lines) and _can_be_had(release, say):
            say(f"Python {release} is used, as some requirements have no wheels on {needs.python}.")
            return release
    return needs.python


def _can_be_had(release: str, say: Say) -> bool:
    try:
        find_python(release, say)
    except CannotBuild:
        return False
    return True


def _without_wheels(release: str, pins: list[str]) -> set[str]:
    return set(pins) - set(fitting_lines([], pins, lambda lines: has_wheels(release, lines)))
