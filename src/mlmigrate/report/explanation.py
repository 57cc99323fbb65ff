"""What `migrate explain` says about a failure."""

import re
from collections.abc import Iterator, Sequence

from mlmigrate.explain.causes import Diagnosis
from mlmigrate.explain.examples import page_for
from mlmigrate.explain.messages import Strength, fitting_rules
from mlmigrate.explain.search import Cause
from mlmigrate.packs.installed import pack_of
from mlmigrate.packs.removals import Removal
from mlmigrate.packs.rules import Pack
from mlmigrate.plans.findings import Finding
from mlmigrate.plans.plan import Plan
from mlmigrate.ranges import parse_range
from mlmigrate.report.items import items_of
from mlmigrate.report.source_lines import SourceLines
from mlmigrate.report.summary import item_lines
from mlmigrate.report.terminal import StyledLine, line
from mlmigrate.source.text import locate

_MOST_LISTED = 5
_LONGEST_HEADLINE = 300
_FEW_TRIGGERS = 5
_VERSION_CHANGE = re.compile(r"\b(?:removed|deprecated|no longer (?:supported|available))\b", re.I)
_EXAMPLE_STYLES = {"    +": "green", "    -": "red"}


def explanation(diagnosis: Diagnosis) -> Iterator[StyledLine]:
    failure, place = diagnosis.failure, diagnosis.place
    headline = failure.headline
    if len(headline) > _LONGEST_HEADLINE:
        headline = headline[:_LONGEST_HEADLINE] + "..."
    yield line((headline, "bold red"))
    if place:
        yield line(f"  at {locate(place.path, place.line, place.cell)}")
    yield line()
    if not diagnosis.causes:
        if diagnosis.nearby:
            yield line("No rule knows this message, but migrate has findings on the way to it:")
            yield from _listed(diagnosis.nearby)
        elif _VERSION_CHANGE.search(failure.headline):
            yield line("No rule covers this error, but its message points to a version change.")
        else:
            yield line("No rule covers this error. It may have nothing to do with versions.")
        if (
            not diagnosis.was_checked
            and failure.frames
            and not failure.missing
            and fitting_rules(failure)
        ):
            yield line("Name the project's PATH to have the code that failed checked as well.")
        return
    cause, *others = diagnosis.causes
    is_sure = cause.fit.strength is not Strength.SYMPTOM
    yield line(
        "Cause: " if is_sure else "Likely cause: ", (cause.rule.id, "bold"), _since(diagnosis)
    )
    yield line()
    yield from (
        line((text, _EXAMPLE_STYLES.get(text[:5], "")))
        for text in page_for(cause.rule, failure).split("\n")
    )
    yield line()
    yield from _findings(cause, diagnosis)
    if diagnosis.defies_range:
        yield line(("Your range does not lead to this, so it was set aside.", "yellow"))
    yield from _package(cause, diagnosis)
    lead = (
        "Also needed" if (failure.is_import or failure.is_syntax) and cause.plan else "Less likely"
    )
    for rule in [*dict.fromkeys(other.rule for other in others if other.rule != cause.rule)][:2]:
        yield line(f"{lead}: {rule.id}. {rule.summary}")


def _since(diagnosis: Diagnosis) -> str:
    rule, changed = diagnosis.causes[0].rule, diagnosis.causes[0].changed
    pack = pack_of(rule)
    if pack is None:
        return ", changed in Python 3"
    if removal := _removal(diagnosis, pack):
        return f", gone by {pack.name} {removal.gone_in} ({removal.last_seen} has `{removal.name}`)"
    if rule.option:
        return f", which a full migration runs only with --{rule.option}"
    if changed:
        # A rule for many names is dated by the first of its changes.
        is_vague = changed == rule.changed and len(rule.on) > _FEW_TRIGGERS
        later = " or later" if is_vague and diagnosis.failure.missing else ""
        return f", changed in {pack.name} {changed}{later}"
    return "" if rule.last_resort else f", a fault on every version of {pack.name}"


def _removal(diagnosis: Diagnosis, pack: Pack) -> Removal | None:
    """A rule may cover many names, each of which went in a release of its own."""
    missing = diagnosis.failure.missing
    if not (missing and pack.removed):
        return None
    newest = parse_range(pack.releases[-1], pack.name, pack.releases)
    quoted = [code for f in diagnosis.causes[0].findings for code in f.message.split("`")[1:2]]
    names = [f"{missing.owner}.{missing.name}".lstrip("."), *quoted]
    return next(filter(None, (pack.removed.find(name, newest) for name in names)), None)


def _findings(cause: Cause, diagnosis: Diagnosis) -> Iterator[StyledLine]:
    if cause.plan is None:
        yield from (line(finding.message) for finding in cause.findings)
        if diagnosis.was_checked:
            yield line("migrate finds no place for this fix in the code, so make it by hand.")
        elif not diagnosis.package:
            yield line("The code is not at hand. For a patch, name its folder as PATH.")
        return
    yield from _listed(cause.findings)


def changes_of_numbers(plan: Plan) -> Iterator[StyledLine]:
    """Yield what could lie behind a complaint about the results."""
    items = items_of(finding for finding in plan.findings if finding.impact == "numbers")
    if not items:
        yield line("migrate knows of no change that alters this project's numbers.")
    else:
        yield line(("These changes alter the numbers, and raise no error:", "bold"))
    sources = SourceLines(plan)
    for item in items:
        yield from item_lines(item, sources)


def _listed(findings: Sequence[Finding]) -> Iterator[StyledLine]:
    for finding in findings[:_MOST_LISTED]:
        yield line((f"{finding.where}: ", "bold"), f"{finding.message} ({finding.confidence})")
        if finding.evidence:
            yield line((f"    {finding.evidence}", "dim"))
    if len(findings) > _MOST_LISTED:
        yield line(f"And {len(findings) - _MOST_LISTED} more.")


def _package(cause: Cause, diagnosis: Diagnosis) -> Iterator[StyledLine]:
    project, pack = cause.project, pack_of(cause.rule)
    if project and project.package:
        yield line(
            "The fault is in the installed package ",
            (project.package, "bold"),
            ", not in your code.",
        )
    elif diagnosis.package and project is None:
        yield line("It was raised in the installed package ", (diagnosis.package, "bold"), ".")
        if not diagnosis.was_checked:
            yield line("That is not installed here. For a patch, name its folder as PATH.")
    else:
        return
    removal = pack and _removal(diagnosis, pack)
    if pack is None or not (removal or cause.changed) or cause.rule.option:
        yield line("No pin avoids it, but a newer release of the package may have the fix.")
        return
    bound = f"=={removal.last_seen}.*" if removal else f"<{cause.changed}"
    pin = f"pip install '{next(iter(pack.history.packages))}{bound}'"
    advice = f"python{bound}" if pack.is_language else pin
    yield line("Try a newer release of it, or avoid the fault with ", (advice, "bold"))
