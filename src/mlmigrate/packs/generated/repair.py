"""Respell a call that was written for an earlier signature, or say what is wrong with it."""

import ast
from collections.abc import Callable
from functools import partial

from mlmigrate.libraries.signatures import Shape, Signature
from mlmigrate.packs.binding.arguments import Arguments
from mlmigrate.packs.binding.places import keyword_places
from mlmigrate.packs.binding.signature import Parameters
from mlmigrate.packs.claims import Claims
from mlmigrate.packs.generated.evolution import Evolution


class Repair:
    """The call means the evolution's first signature, and has to suit its last."""

    def __init__(
        self, arguments: Arguments, shape: Shape, evolution: Evolution, claims: Claims
    ) -> None:
        self._arguments = arguments
        self._shape = shape
        self._evolution = evolution
        self._claims = claims
        self._new = evolution.last
        self._old_names = evolution.first.positional[: shape.positional]
        self._names = evolution.names_now(shape.positional)
        self.release = list(evolution.signatures)[-1]
        """The first that the call does not suit."""

    def make(self) -> bool:
        """Note the changes with the arguments, and return whether there are any."""
        if any(map(self._evolution.is_tolerated, self._names)):
            return False
        self._arguments.bind(Parameters(tuple(self._names)))
        self._place_positional()
        self._drop_keywords()
        if not self._claims.has_seen(self._arguments.call):
            self._check_required()
        return self._arguments.findings > 0

    def _place_positional(self) -> None:
        first = next((p for p in range(self._shape.positional) if self._is_misplaced(p)), None)
        if first is None or self._claims.cover_argument(self._arguments.positional[first]):
            return
        still_binds = not self._new.objection(self._shape)
        # A parameter that cannot be named is put first to take both the old and the new usage.
        if still_binds and (first < self._new.positional_only or self._looks_ported(first)):
            return
        if still_binds and (self._is_only_renamed(first) or self._goes_to_star(first)):
            return
        if still_binds and (self._is_widened(first) or self._is_twice_guessed()):
            return
        self._date(lambda signature: not self._keeps_place(signature, first))
        if self._shape.positional > len(self._names):
            self._arguments.report(f"It takes {len(self._new.positional)} arguments by position.")
            return
        if still_binds:
            self._arguments.doubt("the call still runs, so it may have been ported already")
        kept = [p for p in range(first, len(self._names)) if self._names[p] in self._new.names]
        for name in self._names[first:]:
            if name not in self._new.names:
                self._drop(name)
        if kept:
            self._name_from(kept)

    def _is_misplaced(self, position: int) -> bool:
        name = self._names[position] if position < len(self._names) else None
        if position < len(self._new.positional):
            return name is not None and name != self._new.positional[position]
        return not self._new.takes_more_positional or name in self._new.keyword_only

    def _is_only_renamed(self, position: int) -> bool:
        """Whether a required parameter has the place of one that went, and the rest keep theirs."""
        names, new = self._names, self._new
        if position >= min(len(names), len(new.positional)) or names[position] in new.names:
            return False
        later = range(position + 1, self._shape.positional)
        return new.positional[position] in new.required and not any(map(self._is_misplaced, later))

    def _is_twice_guessed(self) -> bool:
        """Tell whether a lone argument's parameter seems both renamed and moved.

        Then the parameter that has its place is as likely to be the heir.
        """
        return self._shape.positional == 1 and list(self._old_names) != self._names

    def _is_widened(self, position: int) -> bool:
        """Tell whether the last argument's place went to `*args`, and from there to a new name.

        That is how a library comes to take two styles of call, as pandas did for `reindex`.
        """
        old, new = self._evolution.first, self._new
        if position != self._shape.positional - 1 or position >= len(new.positional):
            return False
        between = self._evolution.signatures.values()
        was_star = any(s.takes_more_positional and not s.positional for s in between)
        is_named_only = self._names[position] in new.keyword_only
        return was_star and is_named_only and new.positional[position] not in old.names

    def _goes_to_star(self, position: int) -> bool:
        """Tell whether `*args` has the place of this last argument, which every old call passed."""
        is_last = position == len(self._new.positional) == self._shape.positional - 1
        name = self._old_names[position] if position < len(self._old_names) else None
        return is_last and name in self._evolution.first.required

    def _looks_ported(self, position: int) -> bool:
        """Tell whether the argument is text where the old default was a number, or the
        other way.
        """
        given = self._arguments.positional[position].ast
        old = self._old_names[position] if position < len(self._old_names) else ""
        default = ast.parse(self._evolution.first.defaults.get(old, "None"), mode="eval").body
        values = [node.value for node in (given, default) if isinstance(node, ast.Constant)]
        has_text = any(isinstance(value, str) for value in values)
        return has_text and any(isinstance(value, int | float) for value in values)

    def _keeps_place(self, signature: Signature, position: int) -> bool:
        if position >= len(self._names):
            return signature.takes_more_positional
        spellings = (self._names[position], self._old_names[position])
        return position < len(signature.positional) and signature.positional[position] in spellings

    def _name_from(self, positions: list[int]) -> None:
        name = self._names[positions[0]]
        is_named = name in self._new.keyword_only
        how = "can only be passed by name" if is_named else "has another place"
        self._arguments.name_from(positions[0], f"`{name}` {how} now.")
        for position in positions:
            old, new = self._old_names[position], self._names[position]
            if new not in self._new.keywords or new in self._shape.keywords:
                self._arguments.report(f"Move `{self._arguments.positional[position].text}`.")
            elif old != new:
                self._arguments.doubt(f"`{new}` is taken for the `{old}` whose place it has")

    def _drop_keywords(self) -> None:
        if self._new.takes_more_keywords:
            return
        for name in sorted(self._shape.keywords - set(self._new.keywords)):
            if self._is_claimed(name):
                continue
            self._date(partial(_refuses, name))
            if name in self._new.names:
                self._arguments.report(f"`{name}` can only be passed by position now.")
            else:
                self._drop(name)

    def _is_claimed(self, name: str) -> bool:
        call = self._arguments.call
        places = keyword_places(call, name)
        if self._claims.has_seen(call) and any(p.value.path != call.path for p in places):
            return True  # the edits in another file are not known here
        is_key_edited = any(self._claims.cover(place.key) for place in places if place.key)
        return is_key_edited or any(self._claims.cover_argument(p.value) for p in places)

    def _drop(self, name: str) -> None:
        heir = self._evolution.name_now(name)
        advice = f"`{heir}` has its place." if heir else "No parameter has its place."
        self._arguments.drop(name, self._evolution.idle_values(name), advice)
        if not self._evolution.always_had_one_default(name):
            self._arguments.doubt(f"`{name}` is passed its last default")

    def _check_required(self) -> None:
        given = {*self._names, *self._shape.keywords}
        given |= {self._evolution.name_now(name) or name for name in self._shape.keywords}
        given |= set(self._new.positional[len(self._names) : self._shape.positional])
        missing = [name for name in self._new.required if name not in given]
        if missing and not self._shape.may_pass_more:
            self._date(lambda signature: missing[0] in signature.required)
            self._arguments.report(f"It needs `{'`, `'.join(missing)}` now.")
        elif not self._arguments.findings and (objection := self._new.objection(self._shape)):
            self._date(lambda signature: bool(signature.objection(self._shape)))
            self._arguments.report(objection)

    def _date(self, is_broken: Callable[[Signature], bool]) -> None:
        signatures = self._evolution.signatures
        broken = (r for r in signatures if r == self.release or is_broken(signatures[r]))
        self.release = next(broken)


def _refuses(keyword: str, signature: Signature) -> bool:
    return not signature.takes(keyword)
