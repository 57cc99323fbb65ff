"""What `migrate verify` found: for the terminal, as JSON and as Markdown."""

import math
from collections.abc import Iterator
from dataclasses import asdict

from mlmigrate.report.markdown import markdown_text
from mlmigrate.report.terminal import StyledLine, line
from mlmigrate.report.wording import count
from mlmigrate.verify.comparing import Check
from mlmigrate.verify.differences import Difference
from mlmigrate.verify.recordings import Event, Kind
from mlmigrate.verify.verdicts import Verdict

_SUBJECTS = {
    Kind.WEIGHTS: "the loaded weight `{}`",
    Kind.START: "the initial size or type of `{}`",
    Kind.MODE: "`training` of `{}`",
    Kind.INPUT: "the input of `{}`",
    Kind.OUTPUT: "the output of `{}`",
    Kind.LOSS: "the loss",
    Kind.GRADIENT: "the gradient of `{}`",
    Kind.UPDATE: "the update of `{}`",
    Kind.PRINTED: "what is printed",
    Kind.VARIABLE: "`{}`",
}
_NOUNS = {
    Kind.WEIGHTS: "loaded weight",
    Kind.INPUT: "input",
    Kind.OUTPUT: "output",
    Kind.LOSS: "loss value",
    Kind.GRADIENT: "gradient",
    Kind.UPDATE: "update",
    Kind.PRINTED: "printed line",
}
_STYLES = {"same": "bold green", "different": "bold red", "failed": "bold yellow"}


def headline(verdict: Verdict) -> str:
    if difference := verdict.difference:
        place = f" at {difference.place}" if difference.place else ""
        return f"Different: the numbers first differ{place}."
    if verdict.failure:
        return f"Could not compare: {verdict.failure}."
    return "Same: all that was compared agrees, up to rounding."


def details(verdict: Verdict) -> Iterator[str]:
    """Yield the sentences that follow the headline. Code is between backticks."""
    if verdict.difference:
        yield from _difference(verdict.difference, verdict.steps)
        if verdict.failure:
            yield f"Later, {verdict.failure}."
        if not verdict.suspects:
            yield "No finding is known that would explain it."
    for suspect in verdict.suspects:
        finding = suspect.finding
        state = "edited" if suspect.is_made else "not edited"
        yield f"Possible cause: `{finding.rule}` at {finding.where} ({state}). {finding.message}"
    if verdict.checks:
        yield _extent(verdict)
    if set(verdict.compared) == {Kind.PRINTED}:
        yield "Only the numbers that the program prints were compared."
    if verdict.unpaired:
        yield f"Not compared, for want of a counterpart: {count(verdict.unpaired, 'value')}."
    for text, size in verdict.known_changes.items():
        percent = f"{size * 100:.0f}" if size >= 0.1 else f"{size * 100:.2g}"
        yield f"{text}, here by up to {percent}%. This is a known change, so it was discounted."
    yield from verdict.notes
    yield from verdict.trials


def subject_of(event: Event) -> str:
    return _SUBJECTS[event.kind].format(event.label)


def verdict_lines(verdict: Verdict) -> Iterator[StyledLine]:
    yield line((headline(verdict), _STYLES[verdict.status]))
    yield from (line(f"  {sentence}") for sentence in details(verdict))


def verdict_markdown(verdict: Verdict) -> str:
    items = (f"- {markdown_text(sentence)}" for sentence in details(verdict))
    return "\n".join([f"## {markdown_text(headline(verdict))}", "", *items]) + "\n"


def verdict_json(verdict: Verdict) -> dict[str, object]:
    difference = verdict.difference
    fields = {
        "status": verdict.status,
        "first": _check_json(difference.origin) if difference else None,
        "seen": _check_json(difference.seen) if difference else None,
        "suspects": [asdict(s.finding) | {"fixed": s.is_made} for s in verdict.suspects],
        "failure": verdict.failure,
        "steps": verdict.steps,
        "compared": dict(verdict.compared),
        "unpaired": verdict.unpaired,
        "known_changes": [{"text": t, "size": size} for t, size in verdict.known_changes.items()],
        "notes": [*verdict.notes, *verdict.trials],
    }
    return {"verify": fields}


def _check_json(check: Check) -> dict[str, object]:
    event, gap = check
    return {
        "path": event.place.path if event.place else None,
        "line": event.place.line if event.place else None,
        "kind": event.kind,
        "name": event.label,
        "step": event.step + 1,
        "old": gap.old,
        "new": gap.new,
        "error": gap.error if math.isfinite(gap.error) else None,
    }


def _difference(difference: Difference, steps: int) -> Iterator[str]:
    origin, seen = difference.origin, difference.seen
    when = f"In step {origin.event.step + 1}" if origin.event.step < steps else "There"
    yield f"{when}, {_contrast(origin)}."
    if seen is not origin:
        yield f"It shows at {seen.event.place}, where {_contrast(seen)}."


def _contrast(check: Check) -> str:
    event, gap = check
    error = f" (relative error {gap.error:.2g})" if math.isfinite(gap.error) else ""
    return f"{subject_of(event)} differs: `{gap.old}` before and `{gap.new}` now{error}"


def _extent(verdict: Verdict) -> str:
    compared = verdict.compared
    parts = [count(compared[kind], noun) for kind, noun in _NOUNS.items() if compared[kind]]
    steps = f" in {count(verdict.steps, 'step')}" if verdict.steps else ""
    largest = max(check.gap.error for check in verdict.checks)
    error = "" if verdict.difference else f" The largest relative error is {largest:.1g}."
    return f"Compared{steps}: {', '.join(parts)}.{error}"
