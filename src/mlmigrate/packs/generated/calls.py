"""Check a call against the signatures that its callee has had."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from packaging.version import Version

from mlmigrate.libraries.signatures import Shape
from mlmigrate.nodes.kinds import Call
from mlmigrate.packs.binding.arguments import Arguments
from mlmigrate.packs.binding.callees import Callee, certain_callees
from mlmigrate.packs.binding.places import keyword_places
from mlmigrate.packs.binding.shapes import shape_of
from mlmigrate.packs.claims import Claims
from mlmigrate.packs.generated.data import GeneratedData
from mlmigrate.packs.generated.evolution import Evolution
from mlmigrate.packs.generated.holding import HeldAt
from mlmigrate.packs.generated.repair import Repair
from mlmigrate.packs.rules import Match, report
from mlmigrate.ranges import Range, is_before


class SignatureMatcher:
    def __init__(
        self,
        data: GeneratedData,
        pack: str,
        releases: Sequence[str],
        held_at: HeldAt,
        moved: Mapping[str, str | None],
    ) -> None:
        """A call of a name that has `moved` must bind to what the name becomes."""
        self._moved = moved
        self._held_at = held_at
        self._data = data
        self._pack = pack
        self._releases = releases

    def match(self, call: Call, claims: Claims) -> Match | None:
        """A receiver that may be of several classes gets the edit that suits them all."""
        evolutions = self._evolutions(call)
        if not evolutions or claims.cover_call(call, self._successor(call)):
            return None
        matches = [self._match_as(call, *pair, claims) for pair in evolutions.items()]
        first = matches[0]
        if first is None or None in matches:
            return None
        if any(match and match.edits != first.edits for match in matches):
            return report(call, first.message, "the fix depends on the receiver's class")
        return first

    def _evolutions(self, call: Call) -> dict[Callee, Evolution]:
        """Of all that the call may run, up to the target. None at all if one never changed."""
        if not self._may_have_changed(call):
            return {}
        found = {}
        for callee in certain_callees(call):
            # A model may know a name by a shorter path than the library ever gave it.
            written = call.function.import_path if callee.name == call.qualname else None
            paths = filter(None, [callee.name, written, self._successor(call)])
            evolution = next(filter(None, map(self._data.evolution, paths)), None)
            # A method that is called by way of its class has the receiver among its arguments.
            if evolution is None or (evolution.takes_self and call.qualname and not callee.skipped):
                return {}
            held = self._held_at(call)
            versions = Range(Version(held), Version(held)) if held else None
            found[callee] = evolution.until(versions or call.project.ranges[self._pack])
        return found

    def _successor(self, call: Call) -> str:
        return self._moved.get(call.qualname or "") or ""

    def _may_have_changed(self, call: Call) -> bool:
        """Its last word rules out most calls at little cost."""
        names = [call.method or call.qualname, call.qualname and call.function.import_path]
        words = {name.rpartition(".")[2] for name in [*names, self._successor(call)] if name}
        is_indirect = not words or not words.isdisjoint(("__init__", "partial"))
        return is_indirect or any(word in self._data.last_words for word in words)

    def _match_as(
        self, call: Call, callee: Callee, evolution: Evolution, claims: Claims
    ) -> Match | None:
        if len(evolution.signatures) < 2:
            return None
        shape = shape_of(call, callee)
        shape = replace(shape, keywords=shape.keywords | _unpacked(call, evolution))
        release = self._written_for(shape, evolution, call.project.ranges[self._pack])
        if release is None:
            return None
        arguments = Arguments(call, is_alike=lambda c: evolution in self._evolutions(c).values())
        repair = Repair(arguments, shape, evolution.since(release), claims)
        if not repair.make():
            return None
        if call.receiver and call.receiver.library_classes and not call.receiver.is_class_certain:
            arguments.doubt(f"`{call.receiver.text}` is taken for a `{callee.name.split('.')[-2]}`")
        match = self._explained(arguments.match(), callee, evolution, repair.release)
        still_binds = not evolution.last.objection(shape)
        return replace(match, impact="numbers") if match and still_binds else match

    def _written_for(self, shape: Shape, evolution: Evolution, versions: Range) -> str | None:
        """The release of the signature that the call means, unless that is the target's."""
        releases = list(evolution.signatures)
        fitting = [r for r in releases[:-1] if not evolution.signatures[r].objection(shape)]
        if not fitting:
            return None
        if not evolution.last.objection(shape):  # it runs, so only its age can speak against it
            # A keyword that only today's signature names speaks for today's.
            named = shape.keywords.intersection(evolution.last.keywords)
            fitting = [r for r in fitting if named <= set(evolution.signatures[r].keywords)]
            if all(_is_read_alike(shape, evolution.since(release)) for release in fitting):
                return None
            begun = [release for release in releases if self._may_have_come(release, versions)]
            current = begun[-1] if begun else releases[0]
            return current if current in fitting else None
        begun = [release for release in fitting if not versions.starts_before(release)]
        return begun[-1] if begun else fitting[0]

    def _may_have_come(self, release: str, versions: Range) -> bool:
        """Where only a sample was read, a change may have come with any release since the last."""
        read = self._data.releases_read
        if release == read[0]:
            return True
        before = read[read.index(release) - 1]
        soonest = next((r for r in self._releases if is_before(Version(before), r)), release)
        return not versions.starts_before(soonest)

    def _explained(
        self, match: Match | None, callee: Callee, evolution: Evolution, release: str
    ) -> Match | None:
        if match is None:
            return None
        name = callee.name.rpartition(".")[2]
        message = f"`{name}` changed in {self._pack} {release}. {match.message}"
        today = "" if match.edits else f"it is now {evolution.last.shown(name)}"
        evidence = "; ".join(filter(None, [match.evidence, today]))
        return replace(match, message=message, evidence=evidence)


def _unpacked(call: Call, evolution: Evolution) -> frozenset[str]:
    """The lost keywords that are written in a dict which the call unpacks."""
    if not call.unpacks:
        return frozenset()
    names = {name for signature in evolution.signatures.values() for name in signature.keywords}
    lost = sorted(names - set(evolution.last.keywords))
    return frozenset(name for name in lost if keyword_places(call, name))


def _is_read_alike(shape: Shape, evolution: Evolution) -> bool:
    old, new = evolution.first.positional, evolution.last.positional
    return old[: shape.positional] == new[: shape.positional]
