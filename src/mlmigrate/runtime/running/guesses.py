"""What is worth one round each when nothing explains a crash.

A guess is made alone, and stays only if the run then gets past the line.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from mlmigrate.explain.distances import Distances
from mlmigrate.explain.failing_project import FailingProject
from mlmigrate.explain.messages import Strength, fitting_rules
from mlmigrate.packs.installed import find_rule
from mlmigrate.plans.findings import Change
from mlmigrate.plans.plan import contents_of
from mlmigrate.ranges import Range, is_detected
from mlmigrate.runtime.running.attempts import (
    failed_with,
    narrowed,
    prompted_by,
    versions_at,
    with_attempt,
)
from mlmigrate.runtime.running.crashes import Crash
from mlmigrate.runtime.running.remedies import fallbacks_for
from mlmigrate.runtime.running.replanning import Replanner, effect_of, place_of
from mlmigrate.runtime.running.rounds import Attempt, Knowledge, Proof, Round, line_of

_MOST_OF_A_KIND = 3
_MOST_EDITS = 4  # of a change that may be left out. One with more ports a whole program
_NEAR = 12  # steps of the analysis
_UNTRACED = 1000


class Guesses:
    def __init__(
        self, replanner: Replanner, last: Round, knowledge: Knowledge, project: FailingProject
    ) -> None:
        """They are for the round's first crash. `knowledge` includes what the round has seen."""
        self._replanner = replanner
        self._last = last
        self._crash: Crash = last.crashes[0]
        self._knowledge = knowledge
        self._project = project

    def causes(self) -> Iterator[Knowledge]:
        """Yield those that mend where the values come from, which beats converting them."""
        yield from self._revised()
        yield from self._held_back(is_traced=True)

    def last_resorts(self) -> Iterator[Knowledge]:
        yield from self._fallbacks()
        yield from self._retractions()
        yield from self._held_back(is_traced=False)

    def _revised(self) -> Iterator[Knowledge]:
        """What was seen may give more edits to a change that is made already."""
        made = [change for change in self._replanner.made(self._knowledge) if change.edits]
        edits = {edit for change in made for edit in change.edits}
        offered = contents_of(self._project.plan).chosen
        rules = {
            change.finding.rule: None
            for change in offered
            if any(
                self._distances.get(self._project.place_of(edit), _UNTRACED) < _NEAR
                for edit in set(change.edits) - edits
            )
        }
        for rule in rules:
            new = {place_of(c): c for c in offered if c.finding.rule == rule}
            old = [c for c in made if effect_of(c) != effect_of(new.get(place_of(c), c))]
            if old:
                yield self._with(self._knowledge, [new[place_of(change)] for change in old], old)

    def _held_back(self, is_traced: bool) -> Iterator[Knowledge]:
        """Yield, rule by rule, the edits that wait on the version and stand on lines that ran."""
        ranked = sorted(self._waiting, key=lambda pair: self._rank(pair[1]))
        chosen = (pair for pair in ranked if (self._rank(pair[1]) < _UNTRACED) == is_traced)
        for library, changes in islice(chosen, _MOST_OF_A_KIND):
            rule = find_rule(changes[0].finding.rule)
            changed = rule.changed if rule and rule.silent else None
            older = narrowed(library, changed, self._crash, self._project.plan)
            yield self._with(self._in(older), changes)

    def _rank(self, changes: Sequence[Change]) -> int:
        """A rule that names the error comes first, wherever its edits are."""
        return -1 if changes[0].finding.rule in self._naming_rules else self._distance(changes)

    @cached_property
    def _naming_rules(self) -> set[str]:
        fits = fitting_rules(self._crash.failure)
        return {rule.id for rule, fit in fits.items() if fit.strength is Strength.DECLARED}

    @cached_property
    def _waiting(self) -> list[tuple[str, list[Change]]]:
        found: dict[tuple[str, str], list[Change]] = defaultdict(list)
        # What fits the newest release as well has been offered already.
        known = [*self._knowledge.changes, *contents_of(self._project.plan).chosen]
        oldest = {
            name: replace(span, source=span.earliest, _proven_source=None)
            for name, span in versions_at(self._crash, self._project.plan).items()
            if is_detected(span) and span.earliest < span.source
        }
        plan = self._replanner.informed(self._in(oldest)).plan if oldest else None
        for change in self._replanner.news(plan, known) if plan else ():
            if line_of(change) in self._last.trace.reached and not change.is_syntax:
                found[change.finding.rule.partition("/")[0], change.finding.rule].append(change)
        return [(library, changes) for (library, _), changes in found.items()]

    def _fallbacks(self) -> Iterator[Knowledge]:
        plan, knowledge = self._project.plan, self._knowledge
        is_of_library = "NameError" not in self._crash.kinds
        fallbacks = fallbacks_for(self._crash, versions_at(self._crash, plan))
        for fallback in fallbacks if is_of_library else ():
            if fallback.name in knowledge.fallbacks:
                continue
            older = self._in(narrowed(fallback.library, fallback.before, self._crash, plan))
            other = replace(older, fallbacks=(*knowledge.fallbacks, fallback.name))
            # What was seen also takes changes away, so only plans without it tell what has to go.
            before, after = (self._chosen(replace(k, observations={})) for k in (knowledge, other))
            made = self._replanner.made(knowledge)
            gone = set(map(effect_of, before)) - set(map(effect_of, after))
            known = set(map(effect_of, [*before, *made, *contents_of(self._project.plan).chosen]))
            if any(effect_of(change) not in known for change in after):
                new = {place_of(c): c for c in (*after, *self._chosen(other))}.values()
                dropped = [change for change in made if effect_of(change) in gone]
                yield self._with(other, [c for c in new if effect_of(c) not in known], dropped)

    def _chosen(self, knowledge: Knowledge) -> Sequence[Change]:
        return contents_of(self._replanner.informed(knowledge).plan).chosen

    def _retractions(self) -> Iterator[Knowledge]:
        """A change of the plain command may itself be wrong."""
        made = self._replanner.made(replace(self._knowledge, changes=()))
        suspects = [change for change in made if self._is_suspect(change)]
        for change in sorted(suspects, key=lambda each: self._distance([each]))[:_MOST_OF_A_KIND]:
            left = change.left_to_user(f"{failed_with(self._crash)} when it was")
            attempt = Attempt(self._crash, (left,), Proof.GUESS, (change,))
            yield with_attempt(self._knowledge, attempt)

    def _is_suspect(self, change: Change) -> bool:
        rule, distance = find_rule(change.finding.rule), self._distance([change])
        is_local = 0 < len(change.edits) <= _MOST_EDITS and len(change.paths) == 1
        is_doubtful = distance < _NEAR and change.finding.confidence == "likely"
        # Without such a change, the line is known to fail.
        is_needed = change.finding.confidence == "safe" and change.finding.impact == "crash"
        is_optional = not (is_needed or (rule and rule.option))
        return is_local and is_optional and (distance == 0 or is_doubtful)

    def _in(self, versions: dict[str, Range]) -> Knowledge:
        return replace(self._knowledge, versions={**self._knowledge.versions, **versions})

    def _with(
        self, knowledge: Knowledge, changes: Sequence[Change], dropped: Sequence[Change] = ()
    ) -> Knowledge:
        free = [replace(change, requires=frozenset()) for change in changes]
        attempt = Attempt(self._crash, prompted_by(self._crash, free), Proof.GUESS, tuple(dropped))
        return with_attempt(knowledge, attempt)

    def _distance(self, changes: Sequence[Change]) -> int:
        return min(self._distances.get(line_of(change), _UNTRACED) for change in changes)

    @cached_property
    def _distances(self) -> Distances:
        return self._project.distances(self._project.places(self._crash.failure))
