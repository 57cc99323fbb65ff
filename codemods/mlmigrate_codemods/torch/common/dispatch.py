"""Branches that told a Variable from a plain tensor, which all tensors now take alike."""

import ast
import re
from dataclasses import dataclass

from mlmigrate.api import Call, Match, Node, Operation, attribute_on, report
from mlmigrate_codemods.torch.common.evidence import may_predate
from mlmigrate_codemods.torch.model.model import ONLY_TENSORS_HAVE, TENSOR_CLASS, VARIABLE

_TENSOR_METHODS = {*ONLY_TENSORS_HAVE, "cuda", "cpu", "numpy", "size", "view", "new"}


@dataclass(frozen=True)
class Dispatch:
    branch: Node
    subject: Node
    wrapped: list[Node]
    """This is what ran for a Variable."""
    plain: list[Node]
    """This is what ran for a plain tensor."""

    @property
    def differs(self) -> bool:
        """It says whether both kinds were expected, and got more than a different unwrapping."""
        if any(map(_starts_tracking, calls_in(self.plain))) and not any(
            map(_starts_tracking, calls_in(self.wrapped))
        ):
            return True
        expects_plain = self.reads(self.plain, _TENSOR_METHODS) or len(_chain(self.branch)) > 1
        expects_wrapped = self.reads(self.wrapped, {"data"}) or tests_for_variable(self.branch)
        return expects_plain and expects_wrapped and bare(self.wrapped) != bare(self.plain)

    def reads(self, side: list[Node], attributes: set[str]) -> bool:
        return any(attribute_on(use) in attributes for use in self.mentions(side))

    def mentions(self, side: list[Node]) -> list[Node]:
        return [n for node in side for n in node.walk() if n.is_spelt_like(self.subject)]

    def report(self, test: Node) -> Match:
        return report(
            test,
            "Variables and plain tensors now take the same branch. Decide what to do with "
            f"`{self.subject.text}` in each case, perhaps by `requires_grad`.",
        )


def _starts_tracking(call: Call) -> bool:
    flag = call.arg(1, "requires_grad") if call.qualname == VARIABLE else None
    return flag is not None and flag.value.constant is not False


def tested_value(test: Node) -> tuple[Node, bool] | None:
    """For a test of a value's kind: that value, and whether true meant a Variable."""
    if isinstance(test.ast, ast.UnaryOp) and isinstance(test.ast.op, ast.Not):
        inner = tested_value(test.child("operand"))
        return inner and (inner[0], not inner[1])
    if isinstance(test, Call) and test.qualname == "torch.is_tensor" and test.args:
        return test.args[0], False
    if isinstance(test, Call) and test.qualname == "builtins.isinstance" and len(test.args) == 2:
        subject, kind, holds = *test.args, True
    elif (
        isinstance(test, Operation)
        and test.left.qualname == "builtins.type"
        and test.left.children("args")
    ):
        subject, kind, holds = (
            test.left.children("args")[0],
            test.right,
            test.operator in ("==", "is"),
        )
    else:
        return None
    name = kind.qualname or ""
    return (
        (subject, (name == VARIABLE) == holds)
        if name == VARIABLE or TENSOR_CLASS.fullmatch(name)
        else None
    )


def dispatch_of(test: Node) -> Dispatch | None:
    """This applies when the test is the first on its subject in an `if` chain."""
    outer = test.parent if isinstance(test.parent.ast, ast.UnaryOp) else test
    branch, tested = outer.parent, tested_value(outer)
    if (
        not tested
        or branch.children("test") != [outer]
        or isinstance(branch.ast, ast.While | ast.Assert)
    ):
        return None
    if branch in _chain(branch.parent)[1:]:
        return None
    body, rivals = branch.children("body"), _chain(branch)[1:]
    other = rivals[0].children("body") if rivals else branch.children("orelse")
    if not other and isinstance(body[-1].ast, ast.Return):
        siblings = branch.parent.children("body")
        other = siblings[siblings.index(branch) + 1 :] if branch in siblings else []
    return Dispatch(branch, tested[0], *((body, other) if tested[1] else (other, body)))


def _chain(branch: Node) -> list[Node]:
    """The branch, and those in its `elif` chain that test the same value for the other kind."""
    first = next(map(tested_value, branch.children("test")), None)
    chain, link = [branch], branch
    while first and len(rest := link.children("orelse")) == 1 and rest[0].children("test"):
        link = rest[0]
        other = tested_value(link.child("test"))
        if other and other[0].is_spelt_like(first[0]) and other[1] != first[1]:
            chain.append(link)
    return chain


def skips_tracked(test: Node) -> bool:
    """Tell whether a tracked tensor stayed out of the branch for plain ones, as up to 0.3."""
    return may_predate(test, "0.4") or any(node.qualname == VARIABLE for node in test.walk())


def tests_for_variable(branch: Node) -> bool:
    tests = (link.child("test") for link in _chain(branch))
    return any(node.qualname == VARIABLE for test in tests for node in test.walk())


def calls_in(nodes: list[Node]) -> list[Call]:
    return [inner for node in nodes for inner in node.walk() if isinstance(inner, Call)]


def bare(nodes: list[Node]) -> list[str]:
    """The code without `Variable(...)` and `.data`, in which such branches often differ."""
    texts = [ast.unparse(node.ast) for node in nodes]
    for call in calls_in(nodes):
        if call.qualname == VARIABLE and call.args:
            old, new = ast.unparse(call.ast), ast.unparse(call.args[0].ast)
            texts = [text.replace(old, new) for text in texts]
    return [re.sub(r"\.data\b", "", text) for text in texts]
