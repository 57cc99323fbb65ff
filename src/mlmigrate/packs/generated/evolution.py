"""One callable's signatures over the releases, and what became of each parameter."""

import ast
from collections.abc import Mapping
from itertools import pairwise

from mlmigrate.frozen import frozen
from mlmigrate.libraries.signatures import Signature
from mlmigrate.packs.binding.constants import is_same_code
from mlmigrate.ranges import Range

# The defaults with which libraries tell whether a deprecated argument was passed.
_PLACEHOLDERS = ("None", "'deprecated'", "'deprecation'", "'warn'")


@frozen
class Evolution:
    signatures: Mapping[str, Signature]
    """Each by its first release, the oldest first."""
    takes_self: bool = False

    def until(self, versions: Range) -> "Evolution":
        reached = {r: signature for r, signature in self.signatures.items() if versions.reaches(r)}
        return Evolution(reached, self.takes_self)

    def since(self, release: str) -> "Evolution":
        dated = list(self.signatures.items())
        return Evolution(dict(dated[list(self.signatures).index(release) :]), self.takes_self)

    @property
    def first(self) -> Signature:
        return next(iter(self.signatures.values()))

    @property
    def last(self) -> Signature:
        return list(self.signatures.values())[-1]

    def name_now(self, name: str) -> str | None:
        """What one of the first signature's parameters is called in the last, if it is there.

        It counts as renamed if a new name took its very place, and has no other default.
        """
        # One that takes only `*args` and `**kwargs` tells nothing about its neighbours.
        telling = [s for s in self.signatures.values() if s.names or not s.takes_more_positional]
        for before, after in pairwise(telling):
            is_retired = name not in self.last.names or self.is_tolerated(name)
            if name in before.names and (is_retired or _lingers(name, before, after)):
                name = _successor(name, before, after, self.last) or name
        return name if name in self.last.names else None

    def names_now(self, count: int) -> list[str]:
        """Return what the first positional parameters are called in the last signature.

        One is also renamed if a new name that does its work has its place, however that came about.
        """
        names = [self.name_now(name) or name for name in self.first.names]
        for place, heir in enumerate(
            self.last.positional[: min(count, len(self.first.positional))]
        ):
            # The call passes a required parameter too, if only by name.
            is_passed = heir in names[:count] or (heir in names and heir in self.first.required)
            if not is_passed and self._does_work_of(heir, self.first.names[place], names[place]):
                names[place] = heir
        return names[: min(count, len(self.first.positional))]

    def _does_work_of(self, heir: str, old: str, name_now: str) -> bool:
        is_gone = name_now not in self.last.names
        if old in self.first.required:
            return is_gone or heir in self.last.required
        has_same_default = self.first.defaults[old] == self.last.defaults.get(heir)
        return is_gone and has_same_default and bool(set(old.split("_")) & set(heir.split("_")))

    def is_tolerated(self, name: str) -> bool:
        """Tell whether only a decorator still takes it, which then sees to old calls in its own
        way.
        """
        return name in self.last.keyword_only and self.last.defaults.get(name) == "..."

    def idle_values(self, name: str) -> list[str]:
        """The values of a lost parameter that ask for what the callable always does now."""
        defaults = [s.defaults[name] for s in self.signatures.values() if name in s.defaults]
        literals = [default for default in defaults if _is_literal(default)]
        if not literals:
            return []
        # scikit-learn announces with 'warn' that a default is about to change.
        announced = literals[literals.index("'warn'") :] if "'warn'" in literals else literals
        meaningful = [default for default in announced if default not in _PLACEHOLDERS]
        values = list(dict.fromkeys([*meaningful[-1:], literals[-1]]))
        heirs = [self.last.defaults.get(heir, "...") for heir in self._heirs(name)]
        return [value for value in values if all(is_same_code(value, heir) for heir in heirs)]

    def always_had_one_default(self, name: str) -> bool:
        """Tell whether it was simply dropped: its default never changed, and nothing came
        instead.
        """
        defaults = {s.defaults.get(name) for s in self.signatures.values() if name in s.names}
        return len(defaults) == 1 and set(self.last.names) <= set(self.first.names)

    def _heirs(self, name: str) -> list[str]:
        """The new parameters that may do its work, as `max_iter` does that of `n_iter`."""
        words = {word for word in name.split("_") if len(word) > 2}
        added = (new for new in self.last.names if new not in self.first.names)
        return [new for new in added if words & set(new.split("_")) or new == self.name_now(name)]


def _lingers(name: str, before: Signature, after: Signature) -> bool:
    """Tell whether it went behind its old neighbour, as an old name does that is kept for a
    while.
    """
    if name in after.keyword_only and name in before.required and name not in after.required:
        return name in before.positional
    followers = before.positional[before.names.index(name) + 1 :]
    if not followers or not {name, followers[0]} <= set(after.names):
        return False
    return after.names.index(name) > after.names.index(followers[0])


def _successor(name: str, before: Signature, after: Signature, last: Signature) -> str | None:
    place = before.names.index(name)
    heir = after.names[place] if place < len(after.names) else None
    if heir is None or heir in before.names:
        return None
    # What follows must have kept its place, or the newcomer was only inserted.
    followers = [other for other in before.positional[place + 1 :] if other in after.positional]
    if followers and before.names.index(followers[0]) != after.names.index(followers[0]):
        return None
    old, new = before.defaults.get(name), (last if heir in last.names else after).defaults.get(heir)
    is_alike = old is None or new is None or is_same_code(old, new) or not _is_literal(new)
    return heir if is_alike else None


def _is_literal(code: str) -> bool:
    try:
        return ast.literal_eval(code) is not Ellipsis
    except (TypeError, ValueError):
        return False
