"""The environments of a project: the one that it was written for, and the one that it moves to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from mlmigrate.pins.needs import Need, Needs
from mlmigrate.pins.packages import known_packages
from mlmigrate.runtime.choosing import fittest_python, python_with_all_wheels
from mlmigrate.runtime.environments import build
from mlmigrate.runtime.installing import can_resolve, resolve
from mlmigrate.runtime.pythons import find_python
from mlmigrate.runtime.recipes import CannotBuild, Conflict, Recipe, Say
from mlmigrate.runtime.relaxing import Relaxation, relax
from mlmigrate.runtime.trials import Trials

_BUILD_HINT = "--build builds packages that have no wheel, which runs their code."
_CPU_HINT = "This takes several GB of GPU libraries. With --cpu it takes CPU builds instead."


@dataclass(frozen=True)
class Choices:
    """What the user may decide about an environment."""

    folder: Path | None = None
    python: str | None = None
    builds_sources: bool = False
    cpu: bool = False


class PinsConflict(CannotBuild):
    """The requirements resolve only if some of the project's pins are relaxed."""

    def __init__(self, message: str, pins: Sequence[Need]) -> None:
        super().__init__(message)
        self.pins = pins


def old_python(needs: Needs, choices: Choices, say: Say) -> Path:
    """The Python of the nearest environment to `old_needs` that can be built today.

    Whatever differs from the needs is said. Raises CannotBuild.
    """
    return _build(needs, choices, say, fittest_python, _nearest)


def new_python(needs: Needs, choices: Choices, say: Say) -> Path:
    """The Python of an environment with `new_needs`. Raises PinsConflict or another CannotBuild."""
    return _build(needs, choices, say, python_with_all_wheels, _as_asked)


def _build(
    needs: Needs,
    choices: Choices,
    say: Say,
    choose: Callable[[Needs, Say], str],
    settle: Callable[[Needs, Trials, Say], Sequence[str]],
) -> Path:
    for remark in needs.remarks:
        say(remark)
    wanted = []
    for need in needs.packages:
        if need.is_source and not choices.builds_sources:
            say(f"{need.line} is left out, as it is source code. {_BUILD_HINT}")
        else:
            wanted.append(need)
    needs = replace(needs, packages=wanted)

    def adjust(recipe: Recipe, remark_on: Say) -> Recipe:
        recipe = replace(recipe, python=choices.python or choose(needs, remark_on))
        interpreter = find_python(recipe.python, say)
        if not can_resolve(interpreter):
            return recipe
        trials = Trials(recipe, interpreter)
        lines = tuple(settle(needs, trials, remark_on))
        recipe = replace(trials.recipe, requirements=lines)
        if any(map(known_packages().is_gpu_library, resolve(recipe, interpreter).for_uv)):
            remark_on(_CPU_HINT)
        return recipe

    try:
        return build(_recipe(needs, choices), say, choices.folder, adjust)
    except Conflict as conflict:
        ways = [need.way_forward for need in wanted if need.name in str(conflict)]
        if conflict.sources and not (any(ways) or choices.builds_sources):
            ways.append(_BUILD_HINT)
        lead = f"The requirements cannot be installed on Python {conflict.python}."
        raise CannotBuild("\n".join([lead, str(conflict), *filter(None, ways)])) from None


def _recipe(needs: Needs, choices: Choices) -> Recipe:
    """Trials find out what has to be built, lest a source release be taken where a wheel will do.

    uv cannot allow that package by package for an address that names none.
    """
    is_by_name = choices.builds_sources and not any(need.is_source for need in needs.packages)
    return Recipe(
        choices.python or needs.python,
        tuple(need.line for need in needs.packages),
        needs.date,
        builds_sources=choices.builds_sources,
        cpu=choices.cpu,
        built=() if is_by_name else None,
    )


def _as_asked(needs: Needs, trials: Trials, say: Say) -> Sequence[str]:
    conflict = trials.conflict(trials.recipe.requirements)
    if not conflict:
        return trials.recipe.requirements
    found = _relaxation(needs, trials)
    if found.unavailable:
        raise _unavailable(found, needs, trials)
    if pins := [need for need in needs.packages if need.line in found.relaxed and need.is_listed]:
        lines = ", ".join(need.line for need in pins)
        raise PinsConflict(f"{conflict}\nThey resolve once these are relaxed: {lines}", pins)
    return found.requirements


def _nearest(needs: Needs, trials: Trials, say: Say) -> Sequence[str]:
    found = Relaxation(list(trials.recipe.requirements), [], [])
    if not trials.resolves(found.requirements):
        timeless = Trials(replace(trials.recipe, date=None), trials.interpreter)
        needs = replace(needs, packages=[_with_wheel(need, timeless) for need in needs.packages])
        _redate(_vital_pins(needs, timeless), trials, say)
        found = _relaxation(needs, trials)
    if found.unavailable and trials.recipe.date:
        late = (need.name for need in needs.packages if need.line in found.unavailable)
        undated = (*trials.recipe.undated, *filter(None, late))
        trials.recipe = replace(trials.recipe, undated=undated)
        found = _relaxation(needs, trials)
    lost = [need for need in needs.packages if need.line in found.unavailable]
    if imported := [need.line for need in lost if need.is_imported]:
        raise _unavailable(found._replace(unavailable=imported), needs, trials)
    if found.relaxed:
        say(f"These do not install, so other releases stand in: {', '.join(found.relaxed)}")
    kept = [
        need for need in needs.packages if "==" in need.line and need.line in found.requirements
    ]
    if newer := sorted(set(trials.recipe.undated) - {need.name for need in (*lost, *kept)}):
        say(f"No release of the time fits, so these may be newer: {', '.join(newer)}")
        _keep_near(found.requirements, trials)
    if lost:
        hint = "" if trials.recipe.builds_sources else f". {_BUILD_HINT}"
        say(f"These do not install, and are left out: {', '.join(found.unavailable)}{hint}")
    return found.requirements


def _keep_near(lines: Sequence[str], trials: Trials) -> None:
    """Of the later releases, those of the next years are likelier to work than the newest."""
    for years in (1, 2, 3) if trials.recipe.date else ():
        day = date.fromisoformat(trials.recipe.date or "") + timedelta(days=365 * years)
        nearer = Trials(replace(trials.recipe, later_date=str(day)), trials.interpreter)
        if nearer.resolves(lines):
            trials.recipe = nearer.recipe
            return


def _with_wheel(need: Need, trials: Trials) -> Need:
    """Many libraries had no wheels at first. Then the nearest release with one stands in."""
    conflict = need.later and need.loose and trials.conflict([need.loose])
    if not conflict or need.name not in conflict.sources:
        return need
    fitting = (line for line in need.later if trials.resolves([line]))
    return replace(need, loose=next(fitting, need.loose))


def _vital_pins(needs: Needs, timeless: Trials) -> list[str]:
    """Return the pins of imported packages that resolve at all.

    If such a package cannot be had, that is raised now, as settling a freeze takes long.
    """
    imported = replace(needs, packages=[need for need in needs.packages if need.is_imported])
    found = _relaxation(imported, timeless)
    if found.unavailable:
        raise _unavailable(found, imported, timeless)
    return [line for line in needs.imported_pins if line in found.requirements]


def _redate(vital: Sequence[str], trials: Trials, say: Say) -> None:
    """A pin may be newer than the date that was worked out, and some mirrors give no dates."""
    first = trials.recipe.date
    if first is None:
        return
    for day in (first, str(date.fromisoformat(first) + timedelta(days=365)), None):
        if Trials(replace(trials.recipe, date=day), trials.interpreter).resolves(vital):
            if day != first:
                instead = f"{day} is used" if day else "the newest releases that fit are used"
                say(f"The requirements do not resolve as of {first}, so {instead}.")
            trials.recipe = replace(trials.recipe, date=day)
            return


def _relaxation(needs: Needs, trials: Trials) -> Relaxation:
    fixed = [need.line for need in needs.packages if need.loose is None]
    if conflict := trials.conflict(fixed):
        raise conflict
    by_weight = sorted(needs.packages, key=lambda need: (not need.is_listed, not need.is_imported))
    loose = {need.line: need.loose for need in by_weight if need.loose}
    return relax(fixed, loose, trials.resolves, trials.hopeless)


def _unavailable(found: Relaxation, needs: Needs, trials: Trials) -> Conflict:
    """The conflict of each package of which no release fits."""
    lost = [need.loose or need.line for need in needs.packages if need.line in found.unavailable]
    conflicts = {line: trials.conflict([*found.requirements, line]) for line in lost}
    causes = "\n".join(f"{line}: {conflict}" for line, conflict in conflicts.items())
    sources = [name for conflict in conflicts.values() if conflict for name in conflict.sources]
    return Conflict(causes, str(trials.interpreter.release), sources)
