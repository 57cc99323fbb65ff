"""Add facts to those that a cell has, which is where a solve spends much of its time."""

from collections.abc import Hashable, Iterable

from mlmigrate.analysis.values import UNKNOWN, Fact, TooMany

FactSet = tuple[Fact, ...]
"""These facts come from one `Merger`, and no two of them have the same key."""

# With merged keys, this bounds how often a cell can change, and so the time to a fixed point.
_MOST_FACTS = 32
_MOST_RECENT_UNIONS = 5000


class Merger:
    """It keeps one object for all equal facts, so that it can compare them by identity.

    Hashing or comparing a dataclass runs Python code, and is many times slower.
    """

    def __init__(self) -> None:
        self._alone: dict[Fact, FactSet] = {}
        """Each fact has one set of its own, which all the cells that hold only that fact share."""
        self._alone_by_id: dict[int, FactSet] = {}
        self._key_numbers: dict[Hashable, int] = {}
        self._key_of: dict[int, int] = {}
        """The number of each fact's key, by the fact's `id`."""
        self._merged: dict[tuple[int, int], Fact] = {}
        self._recent_unions: dict[
            tuple[int, int], tuple[tuple[FactSet, FactSet], FactSet, FactSet]
        ] = {}
        """An entry also holds the two sets, so that no others can take their ids."""
        self.too_many = self._only(TooMany())
        self._only(UNKNOWN)  # so that this very object is known by its id

    def set_of(self, facts: Iterable[Fact]) -> FactSet:
        sets = [self._alone_by_id.get(id(fact)) or self._only(fact) for fact in facts]
        if len(sets) == 1:
            return sets[0]
        if id(self.too_many) in map(id, sets):
            return self.too_many
        merged, _ = self._union((), tuple([fact for (fact,) in sets]))
        return merged

    def _only(self, fact: Fact) -> FactSet:
        new = (fact,)
        alone = self._alone.setdefault(fact, new)
        if alone is new:
            self._alone_by_id[id(fact)] = alone
            numbers = self._key_numbers
            self._key_of[id(fact)] = numbers.setdefault(fact.key, len(numbers))
        return alone

    def union(self, old: FactSet, new: FactSet) -> tuple[FactSet, FactSet]:
        """Return the facts of both, and those among them that `old` lacks."""
        if not old:
            return new, new
        if old is new or old is self.too_many:
            return old, ()
        if new is self.too_many:
            return new, new
        # The cells along a chain share their facts, and so need the same unions.
        pair = id(old), id(new)
        recent = self._recent_unions.get(pair)
        if recent is None:
            if len(self._recent_unions) > _MOST_RECENT_UNIONS:
                self._recent_unions.clear()
            recent = self._recent_unions[pair] = self._union(old, new), old, new
        return recent[0]

    def _union(self, old: FactSet, new: FactSet) -> tuple[FactSet, FactSet]:
        key_of = self._key_of
        by_key = {key_of[id(fact)]: fact for fact in old}
        news = {}
        for fact in new:
            key = key_of[id(fact)]
            known = by_key.get(key)
            if known is not None:
                fact = known if known is fact else self._merge(known, fact)
            if fact is not known:
                by_key[key] = news[key] = fact
        if len(by_key) > _MOST_FACTS:
            return self.too_many, self.too_many
        return (tuple(by_key.values()), tuple(news.values())) if news else (old, ())

    def _merge(self, known: Fact, other: Fact) -> Fact:
        pair = id(known), id(other)
        merged = self._merged.get(pair)
        if merged is None:
            merged = self._merged[pair] = self._only(known.merge(other))[0]
        return merged


def without(facts: FactSet, others: FactSet) -> FactSet:
    if not others:
        return facts
    known = set(map(id, others))
    return tuple([fact for fact in facts if id(fact) not in known])
