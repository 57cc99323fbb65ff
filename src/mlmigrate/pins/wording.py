"""The message of the change that moves a file's pins."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from mlmigrate.pins.packages import known_packages
from mlmigrate.pins.rewriting import KEEP, Move
from mlmigrate.pins.target_python import Choice
from mlmigrate.pins.whole_file import Repinning, on_pypi
from mlmigrate.versions.declared.requirements import Requirement

_MOST_NAMES = 8
_NEEDED = "The migrated code needs {}."
_MOVED = "These pins cannot stay, and move too: {}."
_LOOSENED = "The code does not use these, so they may follow the rest: {}."
_PUBLISHED = "These come from PyPI, where their makers publish them: {}."
_TO_PIP = "conda lacks current releases of these, so they go to the pip section: {}."
_OLD = "These belong to the old environment, and go: {}."
_UNUSED = "Nothing in the project uses these, and they may not install, so they go: {}."
_STRANGE = "Put one back if it is where the code gets {} from."
_PLAIN = "pip builds {} from source, which takes no compiler."
_UNCHECKED = "The code's use of {} was not checked."
_ORDER = (
    _NEEDED,
    _MOVED,
    _LOOSENED,
    _PUBLISHED,
    _TO_PIP,
    _OLD,
    _UNUSED,
    _STRANGE,
    _PLAIN,
    _UNCHECKED,
)


def message(
    listed: Sequence[Requirement],
    moves: Mapping[Requirement, Move],
    added: Sequence[str],
    unchecked: Sequence[str],
    choice: Choice,
) -> str:
    repinning, names = choice.repinning, defaultdict(list)
    for found, move in moves.items():
        library, name = repinning.library_of(found), found.name.lstrip("-") or found.repository
        if move.goes_to_pip:
            names[_TO_PIP].append(name)
        if move.is_dropped:
            names[_UNUSED if is_unused(found, moves, repinning) else _OLD].append(name)
        elif found.is_source:
            names[_PUBLISHED].append(move.name or name)
        elif move != KEEP and library:
            names[_NEEDED].append(library.title)
        elif move != KEEP and not move.goes_to_pip:
            names[_LOOSENED if repinning.is_loosened(found) else _MOVED].append(name)
    names[_NEEDED] += added
    names[_UNCHECKED] += unchecked
    names[_STRANGE] += repinning.listing.strange_modules() if names[_UNUSED] else ()
    names[_PLAIN] += _plain_sources(listed, repinning)
    sentences = [sentence.format(_some(names[sentence])) for sentence in _ORDER if names[sentence]]
    in_conda = [r for r in repinned(moves) if r.style == "conda" and not moves[r].goes_to_pip]
    if choice.causes and any(found.name == "python" for found in repinned(moves)):
        sentences.append(earlier_python(choice))
    if any(found.name != "python" for found in in_conda):
        sentences.append("Which releases conda's channels have was not checked.")
    return " ".join(sentences) or "conda's build strings belong to the old environment."


def _plain_sources(listed: Sequence[Requirement], repinning: Repinning) -> Iterator[str]:
    users = defaultdict(list)
    for found in listed:
        if (source := repinning.source_for(found)) and known_packages().is_plain_python(source):
            users[source].append(on_pypi(found))
    for source, names in users.items():
        yield source if source in names else f"{source} (for {_some(names)})"


def earlier_python(choice: Choice) -> str:
    names = _some([found.name for found in choice.causes])
    return (
        f"On Python {choice.newest}, pip would have to build {names}, "
        f"so the pins are for Python {choice.repinning.python}."
    )


def needs(titles: Sequence[str]) -> str:
    return _NEEDED.format(_some(titles))


def can_move_to(titles: Sequence[str]) -> str:
    return f"This locks older releases than {_some(titles)}. Lock it again to move to those."


def repinned(moves: Mapping[Requirement, Move]) -> list[Requirement]:
    """Return the requirements that get another name or other versions."""
    return [found for found, move in moves.items() if move != KEEP and not move.is_dropped]


def is_unused(found: Requirement, moves: Mapping[Requirement, Move], repinning: Repinning) -> bool:
    is_dropped = moves[found].is_dropped and not repinning.library_of(found)
    return is_dropped and repinning.is_dropped_unused(found)


def _some(names: Sequence[str]) -> str:
    *first, last = dict.fromkeys(names)
    if len(first) >= _MOST_NAMES:
        return f"{', '.join(first[:_MOST_NAMES])} and {len(first) + 1 - _MOST_NAMES} more"
    return f"{', '.join(first)} and {last}" if first else last
