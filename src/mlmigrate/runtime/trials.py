"""Try out sets of requirements, and learn on the way which packages need an exception."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mlmigrate.runtime.installing import EXACT_PIN, resolve
from mlmigrate.runtime.pythons import Interpreter
from mlmigrate.runtime.recipes import Conflict, Recipe

_REQUIRED = re.compile(r"you\s+require\s+([\w.-]+)")


@dataclass
class Trials:
    recipe: Recipe
    """It gains each exception that has made a trial resolve."""
    interpreter: Interpreter

    def conflict(self, lines: Sequence[str]) -> Conflict | None:
        trial = replace(self.recipe, requirements=tuple(lines))
        while True:
            try:
                resolve(trial, self.interpreter)
            except Conflict as conflict:
                wider = _with_exceptions(trial, conflict.sources)
                if wider == trial:
                    return conflict
                trial = wider
            else:
                self.recipe = replace(trial, requirements=self.recipe.requirements)
                return None

    def resolves(self, lines: Sequence[str]) -> bool:
        return self.conflict(lines) is None

    def hopeless(self, lines: Sequence[str]) -> set[str]:
        """Return lines that fail whatever goes with them, as far as uv's complaints tell.

        That takes one trial for each. Finding those of a freeze by halving takes many minutes.
        """
        found, rest = set(), list(lines)
        while conflict := self.conflict(rest):
            names = _REQUIRED.findall(str(conflict))
            blamed = [line for line in rest if _name_in(line) in names]
            if not blamed:
                break
            if len(blamed) == 1 and not re.search(r"\bdepends?\s+on\b", str(conflict)):
                found.add(blamed[0])
            rest = [line for line in rest if line not in blamed]
        return found


def _name_in(line: str) -> str:
    return re.split(r"[^\w.-]", line)[0]


def _with_exceptions(recipe: Recipe, sources: Sequence[str]) -> Recipe:
    """What has no wheel is built if that is allowed. Otherwise a later release may have one."""
    if recipe.built is not None:
        new = sorted(set(sources) - {*recipe.built, *recipe.unbuilt})
        if new:
            return replace(recipe, built=(*recipe.built, *new))
    pinned = {_name_in(line) for line in recipe.requirements if EXACT_PIN.fullmatch(line)}
    late = sorted(set(sources) - {*recipe.undated, *pinned}) if recipe.date else []
    return replace(recipe, undated=(*recipe.undated, *late))
