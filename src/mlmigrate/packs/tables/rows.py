"""What every `[[change]]` of a table says, whatever its kind."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from mlmigrate.errors import UsageError
from mlmigrate.frozen import frozen
from mlmigrate.impacts import IMPACTS, Impact
from mlmigrate.packs.rules import Match
from mlmigrate.packs.tables.kept import Kept
from mlmigrate.packs.tables.sections import Section
from mlmigrate.ranges import Range, is_release

COMMON_KEYS = ("in", "rule", "silent", "doubt", "doubt-before", "note", "errors", "impact")


@frozen
class Library:
    """What a row needs to know of the table around it."""

    name: str
    releases: Sequence[str]
    import_names: Collection[str]
    classes: Collection[str]
    open_classes: Collection[str]
    """Their attributes may be the user's data, as a frame's columns are."""
    kept: Kept


@frozen
class Terms:
    """When a row applies, and how sure it is."""

    release: str
    rule: str
    is_silent: bool
    doubt: str
    doubt_before: str
    note: str
    errors: tuple[str, ...]
    impact: Impact | None

    def is_due(self, versions: Range) -> bool:
        is_old_enough = not self.is_silent or versions.starts_before(self.release)
        return is_old_enough and versions.reaches(self.release)

    def doubt_for(self, versions: Range) -> str:
        is_settled = self.doubt_before and not versions.starts_before(self.doubt_before)
        return "" if is_settled else self.doubt

    def applied_to(self, match: Match, versions: Range) -> Match:
        """The match with the row's note, impact and doubt."""
        message = f"{match.message} {self.note}".strip()
        match = replace(match, message=message, impact=self.impact or match.impact)
        if match.edits and (doubt := self.doubt_for(versions)):
            evidence = "; ".join(filter(None, [match.evidence, doubt]))
            return replace(match, is_safe=False, evidence=evidence)
        return match


def read_terms(row: Section, library: Library, default_rule: str) -> Terms:
    row.require("in")
    return Terms(
        release_at(row, "in", library),
        row.text("rule", default_rule),
        row.flag("silent"),
        row.sentence("doubt"),
        release_at(row, "doubt-before", library) if "doubt-before" in row else "",
        row.sentence("note"),
        tuple(row.texts("errors")),
        stated_impact(row) or ("numbers" if row.flag("silent") else None),
    )


def stated_impact(section: Section) -> Impact | None:
    stated = section.text("impact")
    if stated and stated not in IMPACTS:
        section.refuse(f"impact must be one of {', '.join(IMPACTS)}")
    return next((impact for impact in IMPACTS if impact == stated), None)


def release_at(section: Section, key: str, library: Library) -> str:
    release = section.text(key)
    if not release.replace(".", "").isdigit() or not is_release(release, library.releases):
        known = f"{library.releases[0]} to {library.releases[-1]}"
        raise UsageError(f"{section.where}: {key} = {release!r} is none of the releases ({known})")
    return release
