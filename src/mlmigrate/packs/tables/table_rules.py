"""Gather a table's rows into rules, each with an id and a manual page."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from packaging.version import Version

from mlmigrate.packs.removals import missing_name_errors
from mlmigrate.packs.rules import Match, Rule, Trigger, Turn, manual_page
from mlmigrate.packs.tables.rows import Library, Terms, release_at, stated_impact
from mlmigrate.packs.tables.sections import Section

_KEYS = ("doc", "changed", "needs", "errors", "symptoms", "clue", "impact")
_DEFAULT_DOCS = {
    "moved": "Take a name from where it lives now.",
    "arguments": "Follow arguments that were renamed, respelt, dropped or made keyword-only.",
    "old-default": "Write out a default that has changed since the range's start.",
    "member": "Follow the attributes and methods that a class has renamed or lost.",
    "hook": "Follow the methods that a subclass overrides, where the old name is no longer called.",
    "removed": "Report a name that is gone and that no other rule replaces, at its import and at "
    "each use.\n\nAn import that nothing uses is removed.",
}


class Matcher(Protocol):
    """The rows of one kind that belong to one rule."""

    @property
    def triggers(self) -> Sequence[Trigger]: ...

    def match(self, node: Any) -> Match | None: ...


def rules_for(
    name: str,
    matchers: Sequence[Matcher],
    terms: Sequence[Terms],
    page: Section,
    library: Library,
    written: Rule | None,
) -> list[Rule]:
    """Each matcher is a part of the rule, as is the rule `written` in Python under the same id."""
    page.allow(_KEYS)
    is_removed = name == "removed"
    first = "" if is_removed else min((row.release for row in terms), key=Version)
    changed = release_at(page, "changed", library) if "changed" in page else first
    doc = inspect.cleandoc(page.text("doc")) or _DEFAULT_DOCS.get(name, f"Follow {library.name}.")
    symptoms = page.texts("symptoms")
    if is_removed and not symptoms and "errors" not in page:
        symptoms = missing_name_errors(library.import_names)
    whole = Rule(
        id=f"{library.name}/{name}",
        on=(),
        changed=changed,
        silent=bool(terms) and all(row.is_silent and row.release == changed for row in terms),
        needs=release_at(page, "needs", library) if "needs" in page else changed,
        errors=(*page.texts("errors"), *(error for row in terms for error in row.errors)),
        option=None,
        doc=manual_page(doc),
        match=matchers[0].match,
        turn=Turn.LAST_RESORT if is_removed else Turn.CURATED,
        symptoms=tuple(symptoms),
        clue=page.text("clue"),
        impact=stated_impact(page),
    )
    if written:
        whole = replace(
            written,
            changed=changed,
            needs=written.needs if written.changed == changed else changed,
            silent=False,
            impact=written.impact or ("numbers" if written.silent else None),
        )
    return [_part(whole, matcher.triggers, matcher.match) for matcher in matchers]


def _part(whole: Rule, triggers: Sequence[Trigger], match: Callable[[Any], Match | None]) -> Rule:
    return replace(whole, on=tuple(dict.fromkeys(triggers)), only_at=None, match=match)
