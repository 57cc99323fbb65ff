"""report.html: what holds the fleet back, and how far each repository is proved."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import takewhile
from string import Template
from typing import NamedTuple

from mlmigrate.bulk.outcomes import PAGE, PATCH, PULL_REQUEST, TEST_LOG, RepositoryState
from mlmigrate.bulk.standing import Cause, Check, Standing, Verdict
from mlmigrate.impacts import IMPACTS, Impact, is_needed
from mlmigrate.report.html import asset, html_prose, html_text, script_hash
from mlmigrate.report.wording import count

VERDICTS: dict[Verdict, str] = {
    "failed": "failed",
    "blocked": "blocked",
    "review": "to review",
    "unproved": "not run",
    "proved": "proved",
}
_NEXT_STEPS: dict[Verdict, str] = {
    "failed": "The migration or its check failed.",
    "blocked": "Something that crashes is left.",
    "review": "Something that may change the numbers is left.",
    "unproved": "Nothing is known to be left. Check them with --run or --verify.",
    "proved": "A check ran and passed. Merge them.",
}
_MOST_CAUSES = 8  # of one impact, in the fleet
_MOST_SHOWN = 2  # of one repository's; a click shows the rest
_LONGEST_ERROR = 200  # report.json has all of it
_MOST_LIBRARIES = 12
_MOST_VERSIONS = 6


class Entry(NamedTuple):
    outcome: RepositoryState
    standing: Standing
    has_page: bool


_Topic = tuple[Impact, str]


def shared_causes(entries: Sequence[Entry]) -> dict[_Topic, list[Entry]]:
    """Return the repositories that each cause holds back. The gravest and widest comes first."""
    held = defaultdict(list)
    for entry in entries:
        for topic in dict.fromkeys(map(_topic, _needed(entry))):
            held[topic].append(entry)
    return dict(sorted(held.items(), key=lambda p: (IMPACTS.index(p[0][0]), -len(p[1]))))


def fleet_page(entries: Sequence[Entry], verdicts: Mapping[Verdict, int]) -> str:
    causes = shared_causes(entries)
    numbers = {topic: number for number, topic in enumerate(causes)}
    shared = _shared_folder([entry.outcome.source for entry in entries])
    ordered = sorted(entries, key=lambda entry: list(VERDICTS).index(entry.standing.verdict))
    script = _own_asset("fleet.js")
    return Template(_own_asset("fleet.html")).substitute(
        style=asset("page.css") + _own_asset("fleet.css"),
        script=script,
        script_hash=script_hash(script),
        count=len(entries),
        home=f"In <code>{html_text(shared)}</code>." if shared else "",
        totals="".join(_total(verdict, number) for verdict, number in verdicts.items()),
        blockers=_causes("crash", causes, numbers),
        reviews=_causes("numbers", causes, numbers),
        rows="".join(_row(entry, shared, numbers) for entry in ordered),
        libraries=_libraries(entries),
        versions="".join(_versions([entry.outcome for entry in entries])),
    )


def _shared_folder(sources: Sequence[str]) -> str:
    """Sources may be paths or URLs."""
    columns = zip(*(source.split("/")[:-1] for source in sources), strict=False)
    return "/".join(parts[0] for parts in takewhile(lambda parts: len({*parts}) == 1, columns))


def _own_asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _topic(cause: Cause) -> _Topic:
    return cause.impact, cause.topic


def _needed(entry: Entry) -> list[Cause]:
    return [cause for cause in entry.standing.causes if is_needed(cause.impact)]


def _total(verdict: Verdict, number: int) -> str:
    colour = f"is-{verdict}" if number else "is-none"
    return (
        f'<button data-verdict="{verdict}" aria-pressed="false" class="{colour}"><b>{number}</b> '
        f"{VERDICTS[verdict]}<small>{_NEXT_STEPS[verdict]}</small></button>"
    )


def _causes(
    impact: Impact, causes: Mapping[_Topic, Sequence[Entry]], numbers: Mapping[_Topic, int]
) -> str:
    rows = [
        f'<button data-cause="{numbers[topic]}" aria-pressed="false"><b>{len(held)}</b>'
        f"<span>{html_prose(topic[1])}</span></button>"
        for topic, held in causes.items()
        if topic[0] == impact
    ]
    return _folded(rows, _MOST_CAUSES) or "<p>Nothing is known.</p>"


def _folded(pieces: Sequence[str], most: int) -> str:
    shown, rest = "".join(pieces[:most]), pieces[most:]
    if not rest:
        return shown
    return f"{shown}<details><summary>{len(rest)} more</summary>{''.join(rest)}</details>"


def _row(entry: Entry, shared: str, numbers: Mapping[_Topic, int]) -> str:
    outcome, standing = entry.outcome, entry.standing
    needed, verdict = _needed(entry), standing.verdict
    causes = " ".join(str(numbers[_topic(cause)]) for cause in needed)
    name = outcome.source.removeprefix(f"{shared}/") if shared else outcome.source
    work = len(standing.of_impact("crash")) * 1000 + len(needed)
    patched, *checks = standing.checks.values()
    cells = [
        (
            list(VERDICTS).index(verdict),
            f'<span class="badge is-{verdict}">{VERDICTS[verdict]}</span>',
        ),
        (name.lower(), _name(entry, name)),
        (outcome.changes, _check(patched)),
        *(({False: 0, None: 1, True: 2}[check.passed], _check(check)) for check in checks),
        (work, _left(entry)),
    ]
    row = "".join(f'<td data-key="{html_text(str(key))}">{cell}' for key, cell in cells)
    return f'<tr data-verdict="{verdict}" data-causes="{causes}">{row}'


def _name(entry: Entry, name: str) -> str:
    outcome = entry.outcome
    if not entry.has_page:
        return html_text(name)
    folder = html_text(outcome.folder)
    links = [f'<a href="{folder}/{PATCH}">patch</a>'] if outcome.changes else []
    links.append(f'<a href="{folder}/{PULL_REQUEST}">pull request</a>')
    if outcome.test:
        links.append(f'<a href="{folder}/{TEST_LOG}">log</a>')
    if outcome.commit:
        links.append("pushed" if outcome.pushed else "committed")
    return f'<a href="{folder}/{PAGE}">{html_text(name)}</a><small>{", ".join(links)}</small>'


def _check(check: Check) -> str:
    colour = {None: "is-none", True: "is-proved", False: "is-failed"}[check.passed]
    return f'<span class="{colour}">{html_text(check.text)}</span>'


def _left(entry: Entry) -> str:
    error, standing = entry.outcome.error, entry.standing
    is_told = any(str(error) in cause.text for cause in standing.causes)
    short = textwrap.shorten(error or "", _LONGEST_ERROR, placeholder=" ...")
    lead = f'<p class="is-failed">{html_text(short)}</p>' if error and not is_told else ""
    notes = []
    if milder := sum(c.places for c in standing.causes if not is_needed(c.impact)):
        notes.append(f"{count(milder, 'milder finding')}.")
    if standing.unchecked:
        notes.append(f"No rules for {', '.join(standing.unchecked)}.")
    notes += standing.caveats[:_MOST_SHOWN]
    causes = _folded(list(map(_cause, _needed(entry))), _MOST_SHOWN)
    return f"{lead}{causes}<small>{html_prose(' '.join(notes))}</small>"


def _cause(cause: Cause) -> str:
    others = f" and {cause.places - 1} more" if cause.places > 1 else ""
    where = f' <span class="is-none">{html_text(cause.first)}{others}</span>' if cause.first else ""
    badge = f'<span class="badge {cause.impact}">{cause.impact}</span>'
    return f"<p>{badge} {html_prose(cause.text)}{where}</p>"


def _libraries(entries: Sequence[Entry]) -> str:
    totals = Counter(name for entry in entries for name in entry.standing.unchecked)
    commonest = totals.most_common(_MOST_LIBRARIES)
    shown = [f"<code>{html_text(name)}</code> ({number})" for name, number in commonest]
    if len(totals) > len(shown):
        shown.append(f"and {len(totals) - len(shown)} more")
    return ", ".join(shown) or "None."


def _versions(outcomes: Sequence[RepositoryState]) -> Iterator[str]:
    for name in sorted({name for outcome in outcomes for name in outcome.versions}):
        found = Counter(o.versions[name] for o in outcomes if name in o.versions).most_common()
        shown = [f"{html_text(version)} ({number})" for version, number in found]
        if len(found) > _MOST_VERSIONS:
            shown[_MOST_VERSIONS:] = [f"{len(found) - _MOST_VERSIONS} more"]
        yield f"<tr><td><code>{html_text(name)}</code><td>{', '.join(shown)}"
