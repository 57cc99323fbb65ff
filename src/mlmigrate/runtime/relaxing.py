"""Find the pins that keep a set of requirements from resolving."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

Resolves = Callable[[Sequence[str]], bool]


class Relaxation(NamedTuple):
    requirements: list[str]
    """These resolve."""
    relaxed: list[str]
    """The given lines that stand there in their loose form. None of them can be kept as well."""
    unavailable: list[str]
    """The given lines that do not resolve even in their loose form, and are left out."""


def relax(
    fixed: Sequence[str],
    loose: Mapping[str, str],
    resolves: Resolves,
    hopeless: Callable[[Sequence[str]], Collection[str]] = lambda _: (),
) -> Relaxation:
    """Keep as many of the keys of `loose` as resolve, the earlier ones by preference.

    `loose` has each line's loose form. The `fixed` lines must resolve by themselves.
    `hopeless` names some of the given lines that are not worth a try.
    """

    def joining(settled: list[str], lines: list[str]) -> list[str]:
        lost = hopeless(lines)
        return fitting_lines(settled, [line for line in lines if line not in lost], resolves)

    fitting = joining(list(fixed), list(dict.fromkeys(loose.values())))
    # A pin may resolve where its loose form does not, as only a pin selects a yanked release.
    pins = [line for line in loose if line != loose[line]]
    kept = joining([*fixed, *fitting], pins)
    available = [line for line in loose if line in kept or loose[line] in fitting]
    relaxed = [line for line in pins if line in available and line not in kept]
    return Relaxation(
        [*fixed, *(loose[line] if line in relaxed else line for line in available)],
        relaxed,
        [line for line in loose if line not in available],
    )


def fitting_lines(settled: list[str], lines: list[str], resolves: Resolves) -> list[str]:
    """The lines that can join the settled ones. Halving saves a resolution for each line."""
    if not lines or resolves([*settled, *lines]):
        return lines
    if len(lines) == 1:
        return []
    middle = len(lines) // 2
    first = fitting_lines(settled, lines[:middle], resolves)
    return first + fitting_lines(settled + first, lines[middle:], resolves)
