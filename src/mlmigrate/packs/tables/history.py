"""The parts of a table that date code and name the library in requirement files."""

import re
from pathlib import Path

from packaging.version import InvalidVersion, Version

from mlmigrate.packs.history import History, Refuge, Release, parse_span
from mlmigrate.packs.tables.sections import Section

KEYS = (
    *("packages", "renamed-packages", "bundled", "idioms", "spans", "companions", "needs"),
    *("providers", "unlisted", "refuge"),
)
_PLAIN_REQUIREMENT = re.compile(r"[a-z]+(<|==)\d+(\.\d+)*")
_RUN = re.compile(r"(\d+)\.(\d+)\.\.\1\.(\d+)")


def read_history(table: Section, name: str, generated: Path) -> History:
    packages: dict[str, str | None] = dict.fromkeys(table.names("packages") or [name])
    companions, unlisted = table.section("companions"), table.section("unlisted")
    history = History(
        packages=packages | table.mapping("renamed-packages"),
        table=generated if generated.is_file() else None,
        unlisted={release: _release(unlisted, release) for release in unlisted},
        idioms=table.grouped("idioms"),
        spans={line: table.section("spans").text(line) for line in table.section("spans")},
        companions={span: companions.texts(span) for span in companions},
        needs=table.mapping("needs"),
        bundled=table.names("bundled"),
        providers=table.mapping("providers"),
        refuge=_refuge(table) if "refuge" in table else None,
    )
    for span in (*history.idioms.values(), *history.spans.values(), *history.companions):
        try:
            parse_span(span)
        except ValueError:
            table.refuse(f"{span!r} is no span of releases, such as 1.0..1.2, 1.0.. or ..1.2")
    for line in (line for lines in history.companions.values() for line in lines):
        if not _is_requirement(line):
            table.refuse(f"companions: {line!r} is no requirement")
    return history


def _is_requirement(line: str) -> bool:
    if _PLAIN_REQUIREMENT.fullmatch(line):
        return True
    from packaging.requirements import InvalidRequirement, Requirement  # it is slow to import

    try:
        Requirement(line)
    except InvalidRequirement:
        return False
    return True


def read_releases(table: Section, history: History) -> list[str]:
    """`1.0..1.3` stands for four releases. Without the key, they are those of the history."""
    releases = []
    for word in table.names("releases"):
        run = _RUN.fullmatch(word)
        minors = range(int(run[2]), int(run[3]) + 1) if run else ()
        releases += [f"{run[1]}.{minor}" for minor in minors] if run else [word]
    releases = releases or list(map(str, history.releases))
    if not releases:
        table.refuse("the key releases is missing")
    if releases != sorted(set(releases), key=lambda release: version_in(table, release)):
        table.refuse("releases must be listed once each, the oldest first")
    return releases


def version_in(section: Section, text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        section.refuse(f"{text!r} is not a version")


def _release(unlisted: Section, name: str) -> Release:
    version_in(unlisted, name)
    row = unlisted.section(name, ("requirement", "date", "pythons", "note"))
    row.require("requirement", "date")
    return Release(
        row.text("requirement"), row.text("date"), row.names("pythons"), row.text("note")
    )


def _refuge(table: Section) -> Refuge:
    row = table.section("refuge", ("release", "names"))
    row.require("release")
    return Refuge(version_in(row, row.text("release")), row.names("names"))
