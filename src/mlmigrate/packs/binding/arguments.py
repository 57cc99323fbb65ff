"""Read a call's arguments by parameter, however they are passed, and change them together."""

import ast
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from mlmigrate.nodes.kinds import Call
from mlmigrate.nodes.node import Node
from mlmigrate.packs.binding.callees import Callee, callees_of
from mlmigrate.packs.binding.constants import ANY_VALUE, has_value, is_same_code, sparing_others
from mlmigrate.packs.binding.draft import Draft, Obstacle, Pending
from mlmigrate.packs.binding.places import Place, keyword_places, other_reader
from mlmigrate.packs.binding.signature import UNDECLARED, UNNAMED, Parameters, parse_parameters
from mlmigrate.packs.rules import Match, fix, report
from mlmigrate.rewrite.edits import Edit


class Arguments:
    """Note changes with `rename`, `drop`, `respell`, `name_from` and `add`, then take `match`.

    `parameters` are the old ones, as in `a axis=0 * keepdims`. `is_alike` tells which other calls
    would want the same changes in a dict that they share; by default those of the same callee.
    """

    def __init__(
        self,
        call: Call,
        parameters: str | None = None,
        is_alike: Callable[[Call], object] | None = None,
    ) -> None:
        self.call = call
        self._is_alike = is_alike or self._has_same_callee
        self._draft = Draft(call)
        self._edits: list[Edit] = []
        self._messages: list[str] = []
        self._doubts: list[str] = []
        self._evidence: list[str] = []
        self._is_manual = False
        self.bind(UNDECLARED if parameters is None else parse_parameters(parameters))

    @cached_property
    def _callee(self) -> Callee:
        return next(iter(callees_of(self.call)), Callee(""))

    def bind(self, parameters: Parameters) -> None:
        """Read the positional arguments by these parameters from now on."""
        self._parameters = parameters
        for position, name in enumerate(parameters.positional):
            if name != UNNAMED:
                self._draft.position_names[position + self._callee.skipped] = name

    # Reading

    @property
    def positional(self) -> list[Node]:
        """The arguments without a keyword, less an explicit `self`."""
        return self.call.args[self._callee.skipped :]

    def places(self, name: str) -> list[Place]:
        """Every place where the argument is written, under the name that it has by now."""
        pending = self._draft.pending
        if changed := [place for place, state in pending.items() if state.name == name]:
            return [place for place in changed if not pending[place].is_dropped]
        position = self._position(name)
        argument = self.call.arg(position)
        found = (
            [Place(argument, position=position)] if argument else keyword_places(self.call, name)
        )
        return [place for place in found if place not in pending]

    def get(self, name: str) -> Node | None:
        return next((place.value for place in self.places(name)), None)

    def is_given(self, name: str) -> bool | None:
        """The answer is None if `*args` or `**options` may hold the argument."""
        if self.places(name) or name in self._draft.added or self._is_hidden_in_dict(name):
            return True
        may_be_positional = self._position(name) is not None or not self._parameters.are_known
        if self.call.unpacked or (may_be_positional and self._has_star()):
            return None
        return False

    def has(self, name: str, values: Collection[str]) -> bool | None:
        """Tell whether the argument, or else its default, is one of these pieces of code,
        or `*`.
        """
        given = self.is_given(name)
        if given is None or ANY_VALUE in values:
            return given
        if not given:
            default = self._parameters.defaults.get(name)
            return default is not None and any(is_same_code(default, code) for code in values)
        verdicts = {_is_among(place.value, values) for place in self.places(name)}
        return verdicts.pop() if len(verdicts) == 1 else None

    def other_reader(self, name: str) -> Node | None:
        """Other code that needs an unpacked dict to keep this key."""
        is_unpacked = any(place.value.parent != self.call for place in self.places(name))
        return other_reader(self.call, name, self._is_alike) if is_unpacked else None

    # Changing

    def rename(self, old: str, new: str) -> None:
        if old in self._draft.added:
            self._draft.added[new] = self._draft.added.pop(old)
        for place in self._changeable(old, _renaming(old, new)):
            self._rename(place, old, new)

    def drop(self, name: str, idle: Collection[str] = (ANY_VALUE,), advice: str = "") -> None:
        """Only an argument with one of the `idle` values goes. Any other is reported."""
        message = f"`{name}` is gone."
        for place in self._changeable(name, message):
            if not _is_among(place.value, idle):
                self.report(f"{message} {advice or 'Do without it.'}")
                continue
            self._draft.pending.setdefault(place, Pending(name)).is_dropped = True
            self.say(message)
            if not place.value.is_pure:
                self.doubt(f"`{place.value.text}` is no longer evaluated")
            elif ANY_VALUE not in idle and isinstance(place.value.definition.ast, ast.arg):
                self.doubt(f"another value of `{place.value.text}` would be ignored")

    def respell(self, name: str, values: Mapping[str, str], new_name: str = "") -> None:
        """`values` has the new code for each old, or for `*`. With no new code the argument goes.

        With a `new_name`, the old parameter is gone, so a value that is not listed is reported.
        """
        gone = f"`{name}` is gone. Say the same with `{new_name}`."
        for place in self._changeable(name, gone) if new_name else self.places(name):
            old = next((code for code in values if has_value(place.value, code)), None)
            if new_name and (old is None or self._is_taken(new_name, place)):
                self.report(gone)
            elif old is not None and values[old] == "{value}":
                self._rename(place, name, new_name or name)
            elif old is not None:
                template = (
                    values[old] if new_name else sparing_others(place.value, old, values[old])
                )
                self._respell(place, name, template, new_name)

    def combine(self, names: Sequence[str], new: str, template: str) -> None:
        """One argument takes the place of several. `names` lists the template's holes in order."""
        places = {name: place for name in names for place in self.places(name)}
        if not places:
            return
        shown = template.replace("{", "").replace("}", "")
        message = f"`{next(iter(places))}` is now given as `{new}={shown}`."
        holes = {name: self.get(name) or self._parameters.defaults.get(name, "") for name in names}
        is_readable = all(holes.values()) and None not in map(self.is_given, names)
        is_movable = all(
            place.value.parent == self.call and (place.value.is_pure or names.count(name) == 1)
            for name, place in places.items()
        )
        if not is_readable or not is_movable or self.is_given(new):
            self.report(message)
            return
        first, *others = places.items()
        self._draft.pending[first[1]] = Pending(new, True, template, holes)
        for name, place in others:
            self._draft.pending[place] = Pending(name, is_dropped=True)
        self.say(message)

    def name_from(self, position: int, message: str = "") -> None:
        """Give keywords to the positional arguments from this one on."""
        arguments = self.positional[position:]
        if not arguments or isinstance(arguments[0].ast, ast.Starred):
            return
        first = arguments[0].text
        self.say(message or f"`{first}` and what follows it can only be passed by name now.")
        for index, argument in enumerate(arguments, position + self._callee.skipped):
            name = self._draft.position_names.get(index)
            if name is None or self._has_star():
                self._is_manual = True
                return
            place = Place(argument, position=index)
            self._draft.pending.setdefault(place, Pending(name)).needs_keyword = True

    def add(self, name: str, code: str, message: str = "") -> None:
        """Pass an argument that the call leaves out, by default as its old default."""
        message = message or f"`{name}={code}` was the default."
        given = self.is_given(name)
        if given is None:
            self.report(f"{message} Pass it, unless the unpacked arguments do.")
        elif not given:
            self._draft.added[name] = code
            self.say(message)
            if self._callee.is_partial and self._position(name) is not None:
                self.doubt(f"no later call may pass `{name}` by position")
            elif not self._parameters.are_known and self.positional:
                self.doubt(f"no positional argument is taken for `{name}`")

    def edit(self, *edits: Edit) -> None:
        """Make further edits together with those to the arguments."""
        self._edits += edits

    def say(self, message: str) -> None:
        self._messages.append(message)

    def doubt(self, reason: str) -> None:
        """The change becomes `likely`."""
        self._doubts.append(reason)

    def report(self, message: str, evidence: str = "") -> None:
        """The whole call is left to the user, since half a fix could hide the rest."""
        self._is_manual = True
        self.say(message)
        self._evidence += filter(None, [evidence])

    @property
    def findings(self) -> int:
        """How much has been said so far. It grows whenever a change applies to the call."""
        return len(self._messages)

    def match(self) -> Match | None:
        """One finding for all that was noted."""
        if not self._messages:
            return None
        try:
            edits = [] if self._is_manual else [*self._draft.edits(), *self._edits]
        except Obstacle as obstacle:
            edits = []
            self.say(str(obstacle))
        message = " ".join(dict.fromkeys(self._messages))
        evidence = "; ".join(dict.fromkeys(self._doubts if edits else self._evidence))
        if not edits:
            return report(self.call, message, evidence)
        return fix(self._where(), message, *edits, safe=not self._doubts, evidence=evidence)

    def _rename(self, place: Place, old: str, new: str) -> None:
        state = self._draft.pending.setdefault(place, Pending(old))
        if place.position is not None and not state.needs_keyword:
            state.name = new
        elif self._is_taken(new, place):
            self.report(f"{_renaming(old, new)} Both are passed here; keep one.")
        else:
            state.name, state.needs_keyword = new, True
            self.say(_renaming(old, new))

    def _respell(self, place: Place, name: str, template: str, new_name: str) -> None:
        state = self._draft.pending.setdefault(place, Pending(name))
        old = f"`{name}={place.value.text}`"
        if not template:
            state.is_dropped = True
            self.say(f"{old} is gone.")
            return
        state.template = template
        if new_name:
            state.name, state.needs_keyword = new_name, True
        self.say(f"{old} is now `{state.name}={template.replace('{value}', place.value.text)}`.")

    def _changeable(self, name: str, message: str) -> list[Place]:
        """The argument's places, unless a change would miss one or break another reader."""
        places = self.places(name)
        if reader := self.other_reader(name):
            advice = "Change it for this call alone."
            self.report(f"{message} {advice}", f"the dict is also used at {reader.where}")
            return []
        is_changed = any(state.name == name for state in self._draft.pending.values())
        if not places and not is_changed and self._is_hidden_in_dict(name):
            self.report(f"{message} Change it in the dict that is unpacked here.")
        return places

    def _is_hidden_in_dict(self, name: str) -> bool:
        """Tell whether the analysis sees the key in an unpacked dict, although no place
        writes it.
        """
        # A dict that is filled under varying keys seems to hold every key, even one with a space.
        mappings = (mapping for mapping in self.call.unpacked if not mapping.items(" ").known)
        is_seen = any(mapping.items(name).known for mapping in mappings)
        return is_seen and not keyword_places(self.call, name)

    def _is_taken(self, name: str, place: Place) -> bool:
        """Dicts from different functions are alternatives, and do not meet in one call."""
        return any(
            self.call in (rival.value.parent, place.value.parent)
            or rival.value.scope == place.value.scope
            for rival in self.places(name)
            if rival not in self._draft.pending or rival.value.parent == place.value.parent
        )

    def _where(self) -> Node:
        """Several calls may unpack one dict, and then share the finding at its key."""
        places = list(self._draft.pending)
        is_at_call = any(place.value.parent == self.call for place in places)
        if is_at_call or self._draft.added or self._edits or not places:
            return self.call
        return places[0].key or self.call

    def _position(self, name: str) -> int | None:
        position = self._parameters.position(name)
        return None if position is None else position + self._callee.skipped

    def _has_star(self) -> bool:
        return any(isinstance(argument.ast, ast.Starred) for argument in self.call.args)

    def _has_same_callee(self, other: Call) -> bool:
        return any(callee.name == self._callee.name for callee in callees_of(other))


def _renaming(old: str, new: str) -> str:
    # The syntax stage has turned `async` into `async_`, which its author never wrote.
    written = old.rstrip("_") if old.rstrip("_") == "async" else old
    return f"`{written}` is now `{new}`."


def _is_among(node: Node, values: Collection[str]) -> bool | None:
    verdicts = [has_value(node, code) for code in values]
    if True in verdicts:
        return True
    return None if None in verdicts else False
