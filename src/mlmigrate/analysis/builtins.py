"""What Python's own functions and containers do with values."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mlmigrate.analysis.graph import Cell, Slot
from mlmigrate.analysis.values import (
    NONE,
    UNKNOWN,
    Container,
    Fact,
    Instance,
    Primitive,
    ProjectClass,
    Unknown,
    Value,
)

if TYPE_CHECKING:
    from mlmigrate.analysis.calls import Call

_RETURNS: dict[str, type] = {
    **dict.fromkeys(["int", "len", "id", "hash", "ord", "long", "random.randint"], int),
    **dict.fromkeys(["random.randrange", "math.ceil", "math.floor"], int),
    **dict.fromkeys(["float", "round", "time.time", "random.random", "random.uniform"], float),
    **dict.fromkeys(["math.exp", "math.log", "math.sqrt", "math.pow"], float),
    **dict.fromkeys(["str", "repr", "format", "chr", "input", "os.path.join"], str),
    **dict.fromkeys(
        ["bool", "isinstance", "issubclass", "hasattr", "callable", "any", "all"], bool
    ),
}
_COLLECTS = {
    **{name: name for name in ("list", "tuple", "set")},
    **dict.fromkeys(["sorted", "collections.deque", "random.sample"], "list"),
    **dict.fromkeys(["reversed", "itertools.cycle", "itertools.islice"], "iterator"),
    "frozenset": "set",
}
_DICTS = {"dict", "collections.OrderedDict"}
_SAME = {"iter", "copy.copy", "copy.deepcopy", "tqdm.tqdm", "tqdm.auto.tqdm", "tqdm.tqdm_notebook"}
_COUNTS = {
    "range",
    "xrange",
    "six.moves.range",
    "six.moves.xrange",
    "itertools.count",
    "tqdm.trange",
}
_COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}
_NUMBERS = (bool, int, float)


@dataclass(frozen=True, slots=True)
class RecordType(Fact):
    """A class made by `namedtuple`."""

    fields: tuple[str, ...]


def call(name: str, call: Call) -> bool:
    """Evaluate a call of a standard function. False if it is none that is known here."""
    name = name.removeprefix("builtins.")
    graph, first = call.solver.graph, call.cell(0, "iterable")
    if name in _RETURNS:
        call.give([Primitive(_RETURNS[name])])
    elif name in _COUNTS:
        graph.create(_new(call, "list"), [Primitive(int)])
    elif name in _COLLECTS:
        _pour(call, first, _new(call, _COLLECTS[name]))
    elif name == "collections.defaultdict":
        _default_dict(call)
    elif name == "collections.Counter":
        _counter(call, first)
    elif name in _DICTS:
        _dict(call, first)
    elif first is None:
        return False
    elif name in _SAME:
        graph.link(first, call.result)
    elif name in ("next", "random.choice") or (
        name in ("min", "max") and len(call.positional) == 1
    ):
        _pour(call, first, call.result)
    elif name in ("min", "max", "abs"):
        for cell in call.positional:
            graph.link(cell, call.result)
    elif name == "sum":
        for item in call.items(graph.read(first)):
            call.solver.binary("+", Primitive(int), item, call.result)
    elif name in ("zip", "itertools.izip", "six.moves.zip", "enumerate"):
        _zip(call, name == "enumerate")
    elif name in ("map", "filter") and len(call.positional) == 2:
        _map(call, name == "filter")
    elif name in ("getattr", "setattr") and len(call.positional) > 1:
        _dynamic_attribute(call, name == "setattr")
    elif name == "collections.namedtuple":
        _record_type(call)
    elif name == "type":
        facts = graph.read(first)
        call.give(ProjectClass(f.cls) if isinstance(f, Instance) else UNKNOWN for f in facts)
    else:
        return False
    return True


def method(receiver: Fact, name: str, call: Call) -> bool:
    """Evaluate a method of a string or container. False if the receiver is neither."""
    if isinstance(receiver, Primitive):
        if receiver.type is str and name in ("split", "rsplit", "splitlines"):
            call.give([call.list_of([Primitive(str)])])
        elif receiver.type is str and name in ("format", "join", "strip", "lower", "replace"):
            call.give([Primitive(str)])
        elif hasattr(receiver.type, name):
            call.give([UNKNOWN])
        return True
    if not isinstance(receiver, Container):
        return False
    graph = call.solver.graph
    unkeyed, everything = graph.slot(receiver, Slot.UNKEYED), graph.slot(receiver, Slot.ALL)
    match name:
        case "append" | "appendleft" | "add" | "insert" if call.positional:
            graph.link(call.positional[-1], unkeyed)
            call.give([NONE])
        case "update" if receiver.type == "dict":
            _fill(call, receiver, call.cell(0))
        case "extend" | "update":
            _pour(call, call.cell(0), unkeyed)
        case "sort" | "reverse":
            graph.link(everything, unkeyed)
        case "get" | "pop" | "popleft" | "setdefault" | "next":
            key = call.arg(0).constant if receiver.type == "dict" else ...
            call.solver.lookup(receiver, key, call.result)
            if default := call.cell(1):
                graph.link(default, unkeyed if name == "setdefault" else call.result)
        case "values" | "itervalues":
            graph.link(everything, _new(call, "list"))
        case "keys" | "iterkeys":
            graph.link(graph.slot(receiver, Slot.KEYS), _new(call, "list"))
        case "items" | "iteritems" | "most_common":
            _pairs(call, [graph.slot(receiver, Slot.KEYS), everything])
        case "copy":
            call.give([receiver])
        case "index" | "count":
            call.give([Primitive(int)])
    return True


def binary(operator: str, left: Primitive, right: Fact) -> list[Fact] | None:
    if left.type is str and operator == "%":
        return [Primitive(str)]
    if not isinstance(right, Primitive):
        return None
    if operator in _COMPARISONS:
        return [Primitive(bool)]
    if left.type in _NUMBERS and right.type in _NUMBERS:
        return [Primitive(float if operator == "/" or float in (left.type, right.type) else int)]
    return [Primitive(str)] if str in (left.type, right.type) else []


def is_instance(fact: Fact, name: str) -> bool | None:
    """Whether `fact` is of this builtin class; None if that cannot be told."""
    name = name.removeprefix("builtins.")
    if name not in ("list", "tuple", "dict", "set", "int", "float", "str", "bool"):
        return None
    if isinstance(fact, Primitive):
        return name == fact.type.__name__ or (name, fact.type) == ("int", bool)
    if isinstance(fact, Container):
        return name == fact.type
    return None if isinstance(fact, Unknown | Instance) else False


def make_record(kind: RecordType, call: Call) -> None:
    graph = call.solver.graph
    record = Container("tuple", call.result, len(kind.fields), kind.fields)
    call.give([record])
    for position, name in enumerate(kind.fields):
        graph.link(call.cell(position, name) or call.solver.unknown, graph.slot(record, position))


def _record_type(call: Call) -> None:
    graph, fields = call.solver.graph, call.arg(1, "field_names")
    names: list[object] = []
    if isinstance(fields.constant, str):
        names += fields.constant.replace(",", " ").split()
    for listed in fields.of(Container)[:1]:
        while cell := graph.peek(listed, len(names)):
            names.append(graph.read(cell).constant)
    call.give([RecordType(tuple(map(str, names))) if names else UNKNOWN])


def _new(call: Call, kind: str) -> Cell:
    """Make the call's result a container, and return the cell for its items."""
    container = Container(kind, call.result)
    call.give([container])
    return call.solver.graph.slot(container, Slot.UNKEYED)


def _pour(call: Call, source: Cell | None, sink: Cell) -> None:
    for fact in call.solver.graph.read(source) if source else ():
        call.solver.iterate(fact, sink)


def _dict(call: Call, source: Cell | None) -> None:
    container = Container("dict", call.result)
    call.give([container])
    _fill(call, container, source)


def _default_dict(call: Call) -> None:
    items = _new(call, "dict")
    made = call.solver.graph.slot(call.result, "default")
    call.solver.graph.link(made, items)
    for factory in call.arg(0):
        type(call)(call.solver, call.site, made, depth=call.depth).forward(factory)
    _dict(call, call.cell(1))


def _counter(call: Call, source: Cell | None) -> None:
    graph, counter = call.solver.graph, Container("dict", call.result)
    graph.create(_new(call, "dict"), [Primitive(int)])
    _pour(call, source, graph.slot(counter, Slot.KEYS))
    is_table = any(fact.type == "dict" for fact in call.arg(0).of(Container))
    _fill(call, counter, source if is_table else None)


def _fill(call: Call, container: Container, source: Cell | None) -> None:
    graph = call.solver.graph
    unkeyed = graph.slot(container, Slot.UNKEYED)
    for name, cell in call.keywords:
        graph.link(cell, graph.slot(container, name))
    for fact in graph.read(source) if source else ():
        if isinstance(fact, Container) and fact.type == "dict":
            graph.link(graph.slot(fact, Slot.ALL), unkeyed)
        else:
            for pair in call.items(Value((fact,))):
                call.solver.unpack(pair, 1, unkeyed)


def _pairs(call: Call, columns: list[Cell]) -> None:
    graph = call.solver.graph
    row = Container("tuple", (call.result, "row"), len(columns))
    for position, column in enumerate(columns):
        graph.link(column, graph.slot(row, position))
    graph.create(_new(call, "list"), [row])


def _zip(call: Call, is_enumerate: bool) -> None:
    graph = call.solver.graph
    if call.unpacks:
        return graph.create(_new(call, "list"), [UNKNOWN])
    sources = [None, call.positional[0]] if is_enumerate else list(call.positional)
    columns = [graph.slot(call.result, ("column", n)) for n in range(len(sources))]
    for source, column in zip(sources, columns, strict=True):
        _pour(call, source, column)
    graph.create(columns[0], [Primitive(int)] * is_enumerate)
    return _pairs(call, columns)


def _map(call: Call, is_filter: bool) -> None:
    graph, results = call.solver.graph, _new(call, "list")
    item, outcome = (graph.slot(call.result, part) for part in ("item", "outcome"))
    _pour(call, call.positional[1], item)
    graph.link(item if is_filter else outcome, results)
    for function in call.args[0]:
        type(call)(call.solver, call.site, outcome, (item,), depth=call.depth).forward(function)


def _dynamic_attribute(call: Call, is_store: bool) -> None:
    name: Hashable = call.args[1].constant
    for owner in call.args[0]:
        if not isinstance(name, str):
            call.give([UNKNOWN])
        elif is_store:
            call.solver.store(owner, name, call.positional[-1])
        else:
            call.solver.attribute(owner, name, call.result)
    if not is_store and (default := call.cell(2)):
        call.solver.graph.link(default, call.result)
