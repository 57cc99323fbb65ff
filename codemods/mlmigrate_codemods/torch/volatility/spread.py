"""Follow each `volatile` across the project, to the functions that compute with the value."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from mlmigrate.api import Attribute, Call, Edit, Function, Name, Node, Project
from mlmigrate_codemods.torch.model.model import VARIABLE
from mlmigrate_codemods.torch.volatility.effects import Effects
from mlmigrate_codemods.torch.volatility.function_flow import (
    ALWAYS,
    SOMETIMES,
    Taint,
    Trace,
    When,
    flatten,
    is_tensor_flag,
    when,
)
from mlmigrate_codemods.torch.volatility.regions import Unplaceable, no_grad_edits

_MOST_VISITS = 8  # for each function; recursion must end


@dataclass
class Outcome:
    edits: list[Edit] = field(default_factory=list)
    evidence: str = ""
    problem: str = ""
    scopes: list[Node] = field(default_factory=list)
    """The value reaches these functions."""


def spread(project: Project) -> dict[Node, Outcome]:
    """Each place that sets the flag has the `no_grad` edits that stand in for it."""
    flags = dict(_sources(project))
    search = _Search()
    for source, flag in flags.items():
        search.add_root(source, when(flag))
    search.run()
    return {source: search.outcome(source) for source in flags}


def _sources(project: Project) -> Iterator[tuple[Node, Node]]:
    for node in project.mentioning("volatile", ast.Call | ast.Attribute):
        flag = None
        if isinstance(node, Call) and node.qualname == VARIABLE and not node.unpacks:
            flag = node.arg(2, "volatile")
        elif isinstance(node, Attribute) and node.name == "volatile":
            is_set = node.statement.children("targets") == [node]
            if is_set and is_tensor_flag(node):
                flag = node.statement.child("value")
        if flag and flag.literal is not False:
            yield node, flag


def is_cleared(node: Node, scope: Node) -> bool:
    """Tell whether it is the target of `x.volatile = False` in this function."""
    if not isinstance(node, Attribute) or node.name != "volatile" or node.scope != scope:
        return False
    is_set = node.statement.children("targets") == [node] and is_tensor_flag(node)
    return is_set and node.statement.child("value").literal is False


class _Search:
    def __init__(self) -> None:
        self._effects = Effects()
        self._roots: dict[Node, dict[Node, Taint]] = defaultdict(dict)
        self._traces: dict[Node, Trace] = {}
        self._leads_to: dict[Node, dict[Node, None]] = defaultdict(dict)
        self._escapes: dict[Node, str] = {}
        self._pending: dict[Node, None] = {}
        self._outcomes: dict[Node, Outcome] = {}

    def add_root(self, node: Node, taint: Taint, came_from: Node | None = None) -> None:
        if not flatten(taint):
            return
        if came_from:
            self._leads_to[came_from][node.scope] = None
        if self._roots[node.scope].get(node) != taint:
            self._roots[node.scope][node] = taint
            self._pending.pop(node.scope, None)  # it waits for the last of its roots
            self._pending[node.scope] = None

    def run(self) -> None:
        visits: dict[Node, int] = defaultdict(int)
        while self._pending:
            scope = next(iter(self._pending))
            del self._pending[scope]
            if visits[scope] >= _MOST_VISITS:
                continue
            visits[scope] += 1
            self._traces[scope] = trace = Trace(scope, self._roots[scope], self._effects)
            returned = [taint for taint in trace.returned if flatten(taint)]
            if returned and isinstance(scope, Function):
                self._return(scope, _merged(returned))
            self._share(scope, trace)

    def _return(self, function: Function, taint: Taint) -> None:
        if not function.callers:
            self._escapes[function] = f"`{function.name}` returns it, and no caller was found"
        for site in function.callers:
            self.add_root(site, _at_caller(taint, function, site), function)

    def _share(self, scope: Node, trace: Trace) -> None:
        """A field or global is volatile in other functions if all that it is ever given is."""
        always = {
            o for target, taint in trace.stored.items() if taint == ALWAYS for o in target.origins()
        }
        for target in trace.stored:
            for use in target.uses():
                is_same = (
                    type(use) is type(target)
                    and use.text.split(".")[-1] == target.text.split(".")[-1]
                )
                if not is_same or use.scope == scope or not _is_visible(target, use):
                    continue
                # Functions are called after the set-up code that makes the module's buffers.
                is_final = isinstance(target, Name) and trace.at_end(target) == ALWAYS
                if is_final or always.issuperset(use.origins()):
                    self.add_root(use, ALWAYS, scope)
                else:
                    self._escapes[scope] = f"it is kept in `{target.text}`, which {use.where} reads"
            if isinstance(target, Attribute) and scope not in self._leads_to:
                self._escapes.setdefault(scope, f"it is kept in `{target.text}`")

    def outcome(self, source: Node) -> Outcome:
        if source not in self._roots[source.scope]:
            return Outcome(evidence="the flag is never set, or only copied from another tensor")
        if source.scope not in self._outcomes:
            self._outcomes[source.scope] = self._outcome_from(source.scope)
        return self._outcomes[source.scope]

    def _outcome_from(self, first: Node) -> Outcome:
        """All the flags that one function sets stand or fall together."""
        outcome, scopes, places = Outcome(), [first], []
        for scope in scopes:
            scopes += [other for other in self._leads_to[scope] if other not in scopes]
            trace = self._traces[scope]
            if trace.problem:
                return Outcome(problem=trace.problem)
            try:
                outcome.edits += no_grad_edits(scope, trace)
            except Unplaceable as reason:
                return Outcome(problem=str(reason))
            places += [
                s.where
                for s, events in trace.events.items()
                if any(isinstance(e, When) for e in events)
            ][:1]
            # A block ends where the flag was cleared, so that statement must not go before it.
            outcome.edits += [
                flag.statement.delete() for flag in scope.walk() if is_cleared(flag, scope)
            ]
        outcome.scopes = scopes
        escapes = [self._escapes[scope] for scope in scopes if scope in self._escapes]
        if escapes and not places:
            return Outcome(problem=escapes[0])
        outcome.evidence = (
            f"the value reaches a model at {', '.join(places)}"
            if places
            else "no model is run on the value"
        )
        return outcome


def _is_visible(target: Node, use: Node) -> bool:
    """Tell whether `use` reads the field, global or enclosing variable itself, and not a copy."""
    if isinstance(target, Attribute):
        return True
    is_own = any(
        node.text == use.text and isinstance(getattr(node.ast, "ctx", ast.Store()), ast.Store)
        for node in use.scope.walk()
        if isinstance(node.ast, ast.Name | ast.arg)
    )
    is_global = not isinstance(target.scope, Function)
    return not is_own and (is_global or target.scope in use.ancestors)


def _merged(taints: list[Taint]) -> Taint:
    rows = [taint for taint in taints if isinstance(taint, tuple)]
    if len(rows) == len(taints) and len(set(map(len, rows))) == 1:
        return tuple(flatten(*column) for column in zip(*rows, strict=True))
    return flatten(*taints)


def _at_caller(taint: Taint, function: Function, site: Node) -> Taint:
    """The same condition in the caller's terms."""
    if isinstance(taint, tuple):
        return tuple(_at_caller(item, function, site) for item in taint)
    if taint is None or taint.flag is None:
        return taint
    flag = taint.flag
    definition = flag.definition
    if (
        isinstance(flag, Name)
        and isinstance(definition.ast, ast.arg)
        and definition.scope == function
    ):
        given = next((arg for call, arg in function.arguments(flag.name) if call == site), None)
        return _as_given(given, taint.holds, site)
    if isinstance(flag, Attribute) and flag.receiver.value.known and flag.receiver.text == "self":
        owner = (
            site.receiver
            if isinstance(site, Call)
            else site.parent.child("iter")
            if site.parent.children("iter")
            else site
        )
        if owner is None or owner.text == "self":
            return taint
        return _from_constructors(flag, taint.holds, owner)
    is_global = all(
        name.definition.scope != function for name in flag.walk() if isinstance(name, Name)
    )
    return taint if is_global and flag.is_pure and flag.path == site.path else SOMETIMES


def _as_given(argument: Node | None, holds: bool, site: Node) -> When | None:
    condition = when(argument, holds) if argument else SOMETIMES
    is_in_reach = not (condition and condition.flag) or (argument and argument.scope == site.scope)
    return condition if is_in_reach else SOMETIMES


def _from_constructors(field: Attribute, holds: bool, owner: Node) -> When | None:
    """`self.flag` of the very objects that `owner` may be, when `__init__` copies a parameter."""
    answers: set[When | None] = set()
    for origin in owner.origins():
        initialisers = (
            [f for f in origin.callees if f.name == "__init__"] if isinstance(origin, Call) else []
        )
        answers |= {_as_constructed(f, origin, field.name, holds) for f in initialisers} or {
            SOMETIMES
        }
    return answers.pop() if len(answers) == 1 and answers <= {ALWAYS, None} else SOMETIMES


def _as_constructed(initialiser: Function, call: Node, name: str, holds: bool) -> When | None:
    cls = initialiser.parent
    stores = [
        n
        for n in cls.walk()
        if isinstance(n, Attribute) and n.name == name and isinstance(n.ast.ctx, ast.Store)
    ]
    if len(stores) != 1 or stores[0].scope != initialiser:
        return SOMETIMES
    inner = when(stores[0].statement.child("value"), holds)
    return flatten(_at_caller(inner, initialiser, call))
