"""Rank the rules that may explain a failure, by its message, its frames and the code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mlmigrate.diagnose.failures import Failure
from mlmigrate.diagnose.installed import blamed_frame, installed_site, package_of
from mlmigrate.diagnose.messages import (
    Fit,
    Strength,
    fitting_rules,
    has_clue,
    is_in_frames,
    names_missing,
)
from mlmigrate.diagnose.places import Place
from mlmigrate.diagnose.probes import probe
from mlmigrate.diagnose.search import IN_FILE, UNSEEN, Cause, Search
from mlmigrate.diagnose.sites import Site
from mlmigrate.matching.rules import Rule
from mlmigrate.planning.packs import find_rule


@dataclass(frozen=True)
class Diagnosis:
    failure: Failure
    causes: Sequence[Cause]
    """The likeliest first. None if no rule covers the failure."""
    place: Place | None
    """The innermost frame in the project."""
    package: str | None
    """The installed package that raised it."""
    was_checked: bool
    """Whether the code that failed was at hand."""


def diagnose(failure: Failure, project: Site | None) -> Diagnosis:
    own = _diagnose(failure, project)
    earlier = diagnose(failure.cause, project) if failure.cause else None
    return earlier if earlier and earlier.causes and not own.causes else own


def _diagnose(failure: Failure, project: Site | None) -> Diagnosis:
    fits, blamed = fitting_rules(failure), blamed_frame(failure)
    if not fits and not failure.missing:
        return Diagnosis(failure, [], None, None, True)
    places = project.places(failure) if project else []
    has_own_frames = blamed is not None and not package_of(blamed)
    sites = [project] if project and (places or not has_own_frames) else []
    package = package_of(blamed)
    if blamed and package and project and project.places(replace(failure, frames=(blamed,))):
        package = None  # the project is its source
    if blamed and package:
        sites += filter(None, [installed_site(blamed, project.selection.roots if project else [])])
    causes = [cause for site in sites for cause in Search(failure, site, fits).causes()]
    was_checked = any(site.package for site in sites) if package else bool(places)
    if not causes and (stand_in := probe(failure)):
        causes += _from_probe(failure, stand_in, fits)
    causes += [
        Cause(rule, fit)
        for rule, fit in fits.items()
        if fit.strength is Strength.DECLARED or (not was_checked and has_clue(rule, failure))
    ]
    causes.sort(key=lambda cause: _rank(cause, failure))
    if causes and causes[0].findings:  # the code has settled it
        causes = [cause for cause in causes if cause.findings]
    return Diagnosis(failure, causes, next(reversed(places), None), package, was_checked)


def _rank(cause: Cause, failure: Failure) -> tuple[object, ...]:
    is_traced = cause.distance < IN_FILE
    return (
        cause.plan is None,
        not is_traced and cause.fit.strength is Strength.SYMPTOM,
        cause.distance > 0,
        -cause.fit.strength if cause.plan else cause.fit.strength is Strength.SYMPTOM,
        cause.distance,
        not cause.has_fix,
        cause.rule.last_resort,
        not is_in_frames(cause.rule, failure),
        -cause.fit.length,
    )


def _from_probe(failure: Failure, site: Site, fits: dict[Rule, Fit]) -> Iterator[Cause]:
    for finding in site.plan.findings:
        rule = find_rule(finding.rule)
        is_syntax = failure.kind == "SyntaxError" and rule in fits
        if rule and (is_syntax or names_missing(finding, rule, failure)):
            is_vague = finding.confidence == "manual"  # a declared message knows better
            yield Cause(rule, Fit(Strength.NAMED), UNSEEN + is_vague, (finding,))
