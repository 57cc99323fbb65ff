"""Findings in the order in which they matter, and those of one cause as one item."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from mlmigrate.frozen import frozen
from mlmigrate.impacts import IMPACTS, Impact
from mlmigrate.plans.findings import Finding

HEADINGS: dict[Impact, str] = {
    "crash": "Crashes",
    "numbers": "Changes the numbers",
    "warning": "Only warns",
    "tidy": "Only untidy",
}
_TELLING_PROSE = 50  # characters


@frozen
class Item:
    """An item is the findings of one rule, impact and cause, in reading order."""

    findings: tuple[Finding, ...]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @cached_property
    def is_uniform(self) -> bool:
        return len({finding.message for finding in self.findings}) == 1

    @property
    def headline(self) -> str:
        return self.first.message if self.is_uniform else self.first.cause or self.first.message

    def own_message(self, finding: Finding) -> str:
        """Return what a place has to say beyond the headline."""
        return "" if finding.message == self.headline else finding.message

    def sample(self, most: int) -> tuple[list[Finding], list[Finding]]:
        """Return the places worth showing in full, which differ from each other, and the rest."""
        distinct: dict[object, Finding] = {}
        for f in self.findings:
            distinct.setdefault((f.path, f.cell, f.line) if self.is_uniform else f.message, f)
        shown = list(distinct.values())[:most]
        return shown, [finding for finding in self.findings if finding not in shown]


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    """What is left to the user comes before a fix of the same impact."""
    return sorted(findings, key=lambda f: (IMPACTS.index(f.impact), f.confidence != "manual"))


def rule_totals(findings: Iterable[Finding]) -> list[tuple[Impact, str, int]]:
    """Count the findings of each impact and rule. The gravest come first, then the commonest."""
    totals = Counter((finding.impact, finding.rule) for finding in findings).most_common()
    rows = [(impact, rule, total) for (impact, rule), total in totals]
    return sorted(rows, key=lambda row: IMPACTS.index(row[0]))


def items_of(findings: Iterable[Finding]) -> list[Item]:
    """The gravest come first, and among them those with the most places."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[finding.rule, finding.impact, _cause(finding)].append(finding)
    items = (Item(tuple(group)) for group in groups.values())
    return sorted(items, key=lambda item: (IMPACTS.index(item.first.impact), -len(item.findings)))


def _cause(finding: Finding) -> str:
    """Messages that say enough without the code that they quote have one cause."""
    prose = "`".join(finding.message.split("`")[::2])
    return finding.cause or (prose if len(prose) >= _TELLING_PROSE else finding.message)


def by_impact(findings: Iterable[Finding]) -> dict[Impact, list[Item]]:
    sections: dict[Impact, list[Item]] = defaultdict(list)
    for item in items_of(findings):
        sections[item.first.impact].append(item)
    return dict(sections)
