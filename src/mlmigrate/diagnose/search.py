"""Look in one site for the findings that bear on a failure."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mlmigrate.diagnose.failures import Failure
from mlmigrate.diagnose.messages import Fit, Strength, could_name, has_clue, names_missing
from mlmigrate.diagnose.places import Place
from mlmigrate.diagnose.sites import Site
from mlmigrate.matching.rules import Rule
from mlmigrate.planning.findings import Change, Finding
from mlmigrate.planning.packs import all_rules
from mlmigrate.planning.plans import Plan

IN_FILE, ELSEWHERE, UNSEEN = 100, 101, 102  # farther than any traced line
_TELLING_SYMPTOM = 40  # characters


@dataclass(frozen=True)
class Cause:
    rule: Rule
    fit: Fit
    distance: int = UNSEEN
    findings: tuple[Finding, ...] = ()
    plan: Plan | None = None
    """It holds the findings, unless they are a probe's."""
    site: Site | None = None

    @property
    def has_fix(self) -> bool:
        return any(finding.confidence != "manual" for finding in self.findings)


class Search:
    def __init__(self, failure: Failure, site: Site, fits: Mapping[Rule, Fit]) -> None:
        self._failure, self._site, self._fits = failure, site, fits
        self._places = site.places(failure)
        self._distances = site.distances(self._places)

    def causes(self) -> list[Cause]:
        causes = [cause for rule in all_rules() if (cause := self._best(rule))]
        fits = [*self._fits.values(), *(cause.fit for cause in causes)]
        is_known = any(fit.strength > Strength.SYMPTOM for fit in fits)
        return [*causes, *(self._at_uses() if is_known and self._failure.is_import else ())]

    def _at_uses(self) -> Iterator[Cause]:
        """An import goes only with the last of its uses, which other rules may see to."""
        plan, missing = self._site.plan, self._failure.missing
        for rule in all_rules():
            own = [c for c in plan._chosen if c.finding.rule == rule.id and not self._distance(c)]
            if own and missing and could_name(rule, missing):
                findings = tuple(change.finding for change in own)
                yield Cause(rule, Fit(Strength.SYMPTOM), 0, findings, plan, self._site)

    def _best(self, rule: Rule) -> Cause | None:
        cause = self._cause(rule, self._site.plan)
        if (cause and cause.has_fix) or not self._may_be_older(rule):
            return cause
        older = self._site.plan_if_older(rule)
        return (older and self._cause(rule, older)) or cause

    def _may_be_older(self, rule: Rule) -> bool:
        fit = self._fits.get(rule)
        span = fit and self._site.detected(rule)
        if fit is None or not span:
            return False
        if fit.strength is Strength.DECLARED:
            return True
        # The open interval's oldest end has been tried, so a finding would be there in doubt.
        return any(
            c.is_deferred and c.finding.rule == rule.id for c in self._site.plan._changes
        ) or (span.earliest < span.source and has_clue(rule, self._failure))

    def _cause(self, rule: Rule, plan: Plan) -> Cause | None:
        changes = [change for change in plan._changes if change.finding.rule == rule.id]
        fit = self._fits.get(rule)
        if named := [change for change in changes if self._is_named(change, rule)]:
            changes, fit = named, max(fit or Fit(Strength.NAMED), Fit(Strength.NAMED))
        if fit and fit.strength is Strength.SYMPTOM:
            changes = [change for change in changes if self._confirms(change, rule)]
        if fit is None or not changes:
            return None
        changes.sort(key=self._distance)
        nearest = self._distance(changes[0])
        is_exact = nearest == 0 and fit.strength > Strength.SYMPTOM
        reach = 0 if is_exact else max(nearest, IN_FILE - 1)
        findings = tuple(change.finding for change in changes if self._distance(change) <= reach)
        return Cause(rule, fit, nearest, findings, plan, self._site)

    def _is_named(self, change: Change, rule: Rule) -> bool:
        is_there = self._distance(change) == 0 or not self._failure.frames
        return is_there and names_missing(change.finding, rule, self._failure)

    def _confirms(self, change: Change, rule: Rule) -> bool:
        """Whether a finding is near enough to blame for what an ordinary bug raises too."""
        if not self._failure.frames:
            is_telling = self._fits[rule].length >= _TELLING_SYMPTOM and not self._failure.missing
            return is_telling and change in self._site.plan._chosen
        distance, span = self._distance(change), self._site.detected(rule)
        if self._failure.missing and self._failure.missing.form in ("module", "member", "variable"):
            return False  # no value leads to a missing name, so the finding must name it
        is_old = span is not None and span.source < span.target
        is_credible = is_old or not rule.silent or has_clue(rule, self._failure)
        return distance == 0 or (distance < IN_FILE and is_credible)

    def _distance(self, change: Change) -> int:
        finding = change.finding
        is_here = bool(self._places) and self._places[-1].path in change.paths
        if change.is_syntax:  # its finding stands at the first of its edits
            return 0 if is_here and self._is_old_syntax() else ELSEWHERE
        place = Place(finding.path, finding.cell, finding.line)
        return self._distances.get(place, IN_FILE if is_here else ELSEWHERE)

    def _is_old_syntax(self) -> bool:
        return self._failure.kind in ("SyntaxError", "TabError", "IndentationError")
