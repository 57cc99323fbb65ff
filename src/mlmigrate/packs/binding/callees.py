"""Which of a library's functions, constructors or methods a call runs."""

import ast
from collections.abc import Collection

from mlmigrate.analysis.values import Instance, ProjectClass
from mlmigrate.frozen import frozen
from mlmigrate.nodes.kinds import Call, Function, Name
from mlmigrate.packs.rules import SUBCLASS_CALL, Trigger

_PARTIAL = "functools.partial"


@frozen
class Callee:
    name: str
    """Examples are `lib.f`, `lib.Class`, `lib.Class.method`, or `.method` for any receiver."""
    skipped: int = 0
    """The leading arguments that are not for its parameters, such as an explicit `self`."""
    is_partial: bool = False
    """The call only fixes some arguments, and a later call may pass more."""


def callees_of(call: Call) -> list[Callee]:
    """The names that a row may know the call by, the most exact first."""
    name = call.qualname
    if name == _PARTIAL:
        wrapped = call.arg(0)
        return [Callee(wrapped.qualname, 1, True)] if wrapped and wrapped.qualname else []
    if name:
        has_self = name.endswith(".__init__") or (_passes_self(call) and _is_base(name, call))
        return [Callee(name.removesuffix(".__init__"), int(has_self))]
    if call.function.value.only(ProjectClass):
        return [] if call.callees else list(map(Callee, call.function.library_bases))
    if call.receiver is None or _runs_own_method(call):
        return []
    if call.method == "__init__":
        return list(map(Callee, _classes_of_receiver(call)))
    names = [f"{cls}.{call.method}" for cls in _classes_of_receiver(call)]
    return [*map(Callee, names), Callee(f".{call.method}")]


def certain_callees(call: Call) -> list[Callee]:
    """Return what the call runs, for each class that its receiver may have.

    With several bases it is not known which of them has the method, so there is no answer.
    """
    callees = [callee for callee in callees_of(call) if not callee.name.startswith(".")]
    receiver = call.receiver
    has_several_classes = receiver and receiver.library_classes and not receiver.library_bases
    return callees if len(callees) == 1 or has_several_classes else []


def triggers_for(name: str, classes: Collection[str] = ()) -> list[Trigger]:
    """Every way to call the name. `classes` lists those that are not spelt with a capital."""
    if name.startswith("."):
        return [f"{name}()"]
    owner, _, last = name.rpartition(".")
    triggers: list[Trigger] = [f"{name}()", f"{_PARTIAL}()"]
    if is_class(name, classes):
        triggers += [f"{name}.__init__()", ".__init__()", SUBCLASS_CALL]
    if is_class(owner, classes):
        triggers.append(f".{last}()")
    return triggers


def is_class(name: str, classes: Collection[str]) -> bool:
    package, _, last = name.rpartition(".")
    return name in classes or (bool(package) and last.lstrip("_")[:1].isupper())


def _classes_of_receiver(call: Call) -> list[str]:
    receiver = call.receiver
    if isinstance(receiver, Call) and receiver.qualname == "builtins.super":
        return _enclosing_bases(call)
    if receiver is None:
        return []
    return receiver.library_bases or sorted(receiver.library_classes)


def _enclosing_bases(call: Call) -> list[str]:
    classes = (node for node in call.ancestors if isinstance(node.ast, ast.ClassDef))
    return next((cls.library_bases for cls in classes), [])


def _passes_self(call: Call) -> bool:
    first = call.arg(0)
    return isinstance(first, Name) and bool(first.value.only(Instance))


def _is_base(method: str, call: Call) -> bool:
    return method.rpartition(".")[0] in call.args[0].library_bases


def _runs_own_method(call: Call) -> bool:
    """The analysis guesses at the methods of unknown objects, so a guess has to fit the call."""
    receiver = call.receiver
    if receiver and receiver.value.only(Instance) and not receiver.library_bases:
        return True
    return any(_takes(function, call.keywords) for function in call.callees)


def _takes(function: Function, keywords: Collection[str]) -> bool:
    parameters = (*function.parameters, *function.child("args").children("kwonlyargs"))
    return set(keywords) <= {parameter.ast.arg for parameter in parameters}
