"""One question for all the findings that wait on a version which detection has left open."""

from collections import Counter

from packaging.version import Version

from mlmigrate.frozen import frozen
from mlmigrate.impacts import IMPACTS, gravest
from mlmigrate.plans.findings import Finding
from mlmigrate.plans.plan import Plan
from mlmigrate.report.wording import count

_FEWEST_WAITING = 2  # a single finding asks its own question


@frozen
class Question:
    library: str
    earliest: Version
    latest: Version
    findings: tuple[Finding, ...]

    @property
    def text(self) -> str:
        return (
            f"Which {self.library} was the code written for? It may be any from {self.earliest} "
            f"to {self.latest}, and {count(len(self.findings), 'finding')} wait on that."
        )

    @property
    def flags(self) -> str:
        """A range alone would leave out the other libraries."""
        return f"--all --{self.library} VERSION"

    @property
    def tally(self) -> str:
        totals = Counter(finding.rule for finding in self.findings).most_common()
        return ", ".join(f"{total} {rule}" for rule, total in totals)


def questions_of(plan: Plan) -> list[Question]:
    """The one with the gravest findings comes first."""
    questions = []
    for library, total in Counter(f.waits_on for f in plan.findings if f.waits_on).most_common():
        projects = (plan.versions, *plan.subprojects.values())
        spans = [versions[library] for versions in projects if library in versions]
        spans = [span for span in spans if span.earliest < span.source]
        if spans and total >= _FEWEST_WAITING:
            ends = min(span.earliest for span in spans), max(span.source for span in spans)
            waiting = tuple(finding for finding in plan.findings if finding.waits_on == library)
            questions.append(Question(library, *ends, waiting))
    return sorted(questions, key=lambda q: IMPACTS.index(gravest(f.impact for f in q.findings)))


def left_to_do(plan: Plan) -> list[Finding]:
    """Return the manual findings that no question stands for."""
    asked = {question.library for question in questions_of(plan)}
    return [f for f in plan.findings if f.confidence == "manual" and f.waits_on not in asked]
