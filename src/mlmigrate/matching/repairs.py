"""Make the repairs that `migrate run` has worked out from live objects."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from mlmigrate.frozen import frozen
from mlmigrate.nodes.kinds import Attribute, Call
from mlmigrate.nodes.node import Node, file_of
from mlmigrate.nodes.project import Project
from mlmigrate.packs import run_rules
from mlmigrate.packs.moves import ALWAYS, Moves
from mlmigrate.packs.rules import Match, Pack, fix
from mlmigrate.plans.doubts import Expression
from mlmigrate.source.text import Position

_EXPRESSIONS = tuple(ast.expr.__subclasses__())


@frozen
class MovedNames:
    moves: tuple[tuple[str, str], ...]
    """Each is an old name and its new one. They are all of one package."""


@frozen
class RenamedMember:
    """It holds for the attribute that failed, and for others of that name on a like object."""

    path: str
    end: Position
    evidence: str
    old: str
    new: str


@frozen
class CallRepair:
    """It holds for the call that failed, and for the other calls of the same library function."""

    path: str
    callee_end: Position
    evidence: str
    positions: tuple[tuple[int, str], ...] = ()
    """The arguments at these positions get these keywords."""
    renamed: tuple[tuple[str, str], ...] = ()
    idle: tuple[str, ...] = ()
    """These keywords go, whatever they are given."""
    idle_if_none: tuple[str, ...] = ()


@frozen
class Conversion:
    """A row of a pack's `remedies.toml`. docs/writing-a-rule.md explains the keys."""

    why: str
    error: str
    when: str
    code: str = ""
    statement: str = ""
    name: str = ""
    helper: str = ""
    written: bool = False


@frozen
class ConvertedOperand:
    """A trial has shown that its operation goes through with this."""

    operand: Expression
    conversion: Conversion


Repair = MovedNames | RenamedMember | CallRepair | ConvertedOperand


def repair_pack(repairs: Sequence[Repair]) -> Pack:
    calls = _CallMatcher([repair for repair in repairs if isinstance(repair, CallRepair)])
    rules = [replace(run_rules.repair, on=(ast.Call,), match=calls.match)]
    for repair in repairs:
        if isinstance(repair, MovedNames):
            package = repair.moves[0][0].partition(".")[0]
            moves = Moves(package, {ALWAYS: dict(repair.moves)})
            rules.append(replace(run_rules.repair, on=tuple(moves.triggers), match=moves.match))
        elif isinstance(repair, RenamedMember):
            matcher = partial(_renamed, repair)
            rules.append(replace(run_rules.repair, on=(ast.Attribute,), match=matcher))
        elif isinstance(repair, ConvertedOperand):
            convert = partial(_converted, repair)
            rules.append(replace(run_rules.repair, on=_EXPRESSIONS, match=convert))
    return Pack("run", ["0"], rules)


def _converted(repair: ConvertedOperand, node: Node) -> Match | None:
    if not (_is_operand(repair, node) or _is_twin(repair, node)):
        return None
    row = repair.conversion
    if not node.is_pure and (row.statement or row.code.count("{x}") != 1):
        return None
    if row.statement:
        return fix(node, row.why, node.insert_before(row.statement, x=node), safe=False)
    holes = {"helper": node.helper(row.name, row.helper)} if row.helper else {}
    return fix(node, row.why, node.replace(row.code, x=node, **holes), safe=False)


def _is_operand(repair: ConvertedOperand, node: Node) -> bool:
    path, start, end = repair.operand
    if not _ends_at(node, path, end):
        return False
    file = file_of(node)
    return file.document.original_position(file.syntax.span(node.ast).start) == start


def _is_twin(repair: ConvertedOperand, node: Node) -> bool:
    """The file's other calls of that name may pass the same constant under the same keyword."""
    setting = _setting(node) if node.path == repair.operand[0] else None
    if setting is None:
        return False
    constants = node.all_in_file(ast.Constant)
    return any(_is_operand(repair, each) and _setting(each) == setting for each in constants)


def _setting(node: Node) -> tuple[str | None, str, str] | None:
    """Return the library's function, the keyword and the constant of an argument."""
    call = node.parent if isinstance(node.ast, ast.Constant) else None
    if not isinstance(call, Call) or call.callees:
        return None
    keyword = next((name for name, value in call.keywords.items() if value == node), None)
    return (call.method or call.function.text, keyword, node.text) if keyword else None


def _renamed(repair: RenamedMember, member: Attribute) -> Match | None:
    if member.name != repair.old or not isinstance(member.ast.ctx, ast.Load):
        return None
    namesakes = member.project.mentioning(repair.old, ast.Attribute)
    failed = next((node for node in namesakes if _ends_at(node, repair.path, repair.end)), None)
    if failed is None or not (failed == member or _has_like_owner(member, failed.child("value"))):
        return None
    message = f"`{repair.old}` is now `{repair.new}`."
    return fix(member, message, member.rename(repair.new), safe=False, evidence=repair.evidence)


def _has_like_owner(member: Attribute, owner: Node) -> bool:
    origins = set(owner.origins())
    is_same_name = owner.qualname is not None and owner.qualname == member.receiver.qualname
    return is_same_name or (bool(origins) and origins == set(member.receiver.origins()))


class _CallMatcher:
    def __init__(self, repairs: Sequence[CallRepair]) -> None:
        self._repairs = repairs

    def match(self, call: Call) -> Match | None:
        callees = call.project.shared(self._callees)
        for repair in self._repairs:
            is_sibling = call.qualname is not None and call.qualname == callees.get(repair)
            if (is_sibling or _is_at(call, repair)) and (match := _repaired(call, repair)):
                return match
        return None

    def _callees(self, project: Project) -> dict[CallRepair, str | None]:
        return {
            repair: call.qualname
            for repair in self._repairs
            for call in project.mentioning("(", ast.Call)
            if _is_at(call, repair)
        }


def _is_at(call: Node, repair: CallRepair) -> bool:
    return _ends_at(call.child("func"), repair.path, repair.callee_end)


def _ends_at(node: Node, path: str, end: Position) -> bool:
    if node.path != path:
        return False
    file = file_of(node)
    return file.document.original_position(file.syntax.span(node.ast).end) == end


def _repaired(call: Call, repair: CallRepair) -> Match | None:
    edits, sentences = [], []
    keywords, names = call.keywords, dict(repair.positions)
    if names and len(call.args) > max(names) + 1:
        return None  # the arguments after those would be left without a name
    for position, name in names.items():
        if (argument := call.arg(position)) and name not in keywords:
            edits.append(call.set_keyword(argument, name))
            sentences.append(f"`{name}` can only be passed by name now.")
    for old, new in repair.renamed:
        if old in keywords and new not in keywords:
            edits.append(call.set_keyword(keywords[old], new))
            sentences.append(f"`{old}` is now `{new}`.")
    for name, value in keywords.items():
        is_idle = name in repair.idle or (name in repair.idle_if_none and value.literal is None)
        if is_idle and value.is_pure:
            edits.append(value.delete())
            sentences.append(f"`{name}` is gone, and had no effect on the result.")
    message = " ".join(sentences)
    return fix(call, message, *edits, safe=False, evidence=repair.evidence) if edits else None
