"""Tables of the ways in which a function's arguments have changed."""

import ast
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from mlmigrate.api import Call, Match, Range, fix, report


@dataclass(frozen=True)
class Change:
    release: str

    def is_due(self, versions: Range) -> bool:
        return versions.reaches(self.release)

    def match(self, call: Call) -> Match | None:
        raise NotImplementedError


@dataclass(frozen=True)
class Renamed(Change):
    old: str
    new: str
    doubt: str = ""

    def match(self, call: Call) -> Match | None:
        message = f"`{self.old}` is now `{self.new}`."
        if not call.passes(None, self.old):
            return None
        if self.old not in call.keywords:
            return report(call, f"{message} Rename it in the dict that is unpacked here.")
        if self.new in call.keywords:
            return report(call, f"{message} Both are passed here; keep one.")
        edit = call.set_keyword(call.keywords[self.old], self.new)
        return fix(call, message, edit, safe=not self.doubt, evidence=self.doubt)


@dataclass(frozen=True)
class Dropped(Change):
    """Only the `idle` values can go without changing the result, or all if there is no advice."""

    name: str
    idle: Collection[object] = ()
    advice: str = ""

    def match(self, call: Call) -> Match | None:
        argument, message = call.keywords.get(self.name), f"`{self.name}` is gone."
        if argument is None:
            return None
        if self.advice and argument.value.constant not in self.idle:
            return report(call, f"{message} {self.advice}")
        return fix(call, message, argument.delete(), safe=argument.is_pure)


@dataclass(frozen=True)
class Respelt(Change):
    """`values` gives the code for each old constant, or None where the argument can go."""

    name: str
    values: Mapping[object, str | None]
    new_name: str = ""

    def match(self, call: Call) -> Match | None:
        argument = call.keywords.get(self.name)
        if argument is None:
            return None
        old, name = argument.value.constant, self.new_name or self.name
        if old not in self.values or (self.new_name and self.new_name in call.keywords):
            message = f"`{self.name}` is gone. Say the same with `{name}`."
            return report(call, message) if self.new_name else None
        new = self.values[old]
        if new is None:
            return fix(call, f"`{self.name}={old!r}` is gone.", argument.delete(), safe=True)
        edits = [argument.replace(new)]
        edits += [call.set_keyword(argument, name)] if self.new_name else []
        return fix(call, f"`{self.name}={old!r}` is now `{name}={new}`.", *edits, safe=True)


@dataclass(frozen=True)
class KeywordOnly(Change):
    """`names` are the old parameters from position `start` on. Any further ones are reported."""

    start: int
    names: str

    def match(self, call: Call) -> Match | None:
        extra, names = call.args[self.start :], self.names.split()
        if not extra or any(isinstance(arg.ast, ast.Starred) for arg in call.args):
            return None
        message = f"`{extra[0].text}` and what follows it can only be passed by name now."
        if len(extra) > len(names):
            return report(call, message)
        edits = [call.set_keyword(arg, name) for arg, name in zip(extra, names, strict=False)]
        return fix(call, message, *edits, safe=True)


@dataclass(frozen=True)
class OldDefault(Change):
    """It has no effect when an argument has the constant that `unless` gives, or any for `...`."""

    name: str
    value: str
    position: int | None = None
    unless: tuple[str, object] | None = None

    def is_due(self, versions: Range) -> bool:
        return versions.starts_before(self.release) and versions.reaches(self.release)

    def match(self, call: Call) -> Match | None:
        other = call.keywords.get(self.unless[0]) if self.unless else None
        is_idle = other and self.unless and self.unless[1] in (..., other.value.constant)
        if is_idle or call.passes(self.position, self.name):
            return None
        message = f"`{self.name}={self.value}` was the default."
        if any(keyword.arg is None for keyword in call.ast.keywords):
            return report(call, f"{message} Pass it, unless the unpacked arguments do.")
        return fix(call, message, call.add_argument(self.name, self.value), safe=True)


class Arguments:
    """Each row is some functions, or methods such as `.drop`, and what changed in all of them."""

    def __init__(self, pack: str, *rows: tuple[Iterable[str], *tuple[Change, ...]]) -> None:
        self._pack = pack
        self._changes: dict[str, list[Change]] = {}
        for names, *changes in rows:
            for name in names:
                self._changes.setdefault(name, []).extend(changes)

    @property
    def triggers(self) -> list[str]:
        return [f"{name}()" for name in self._changes]

    def match(self, call: Call) -> Match | None:
        versions = call.project.ranges[self._pack]
        changes = self._changes.get(call.qualname or f".{call.method}", [])
        found = (change.match(call) for change in changes if change.is_due(versions))
        return together(call, list(filter(None, found)))


def together(call: Call, matches: Sequence[Match]) -> Match | None:
    """One finding for the call, which is manual if any part is."""
    if not matches:
        return None
    message = " ".join(match.message for match in matches)
    evidence = "; ".join(match.evidence for match in matches if match.evidence)
    if not all(match.edits for match in matches):
        return report(call, message, evidence)
    edits = [edit for match in matches for edit in match.edits]
    return fix(call, message, *edits, safe=all(m.is_safe for m in matches), evidence=evidence)
