"""The project's classes: method resolution order, members, fields and library bases."""

from enum import Enum, auto

from mlmigrate.analysis.graph import Cell, Graph
from mlmigrate.analysis.terms import ClassDefinition, SelfParameter, SuperCall
from mlmigrate.analysis.values import Imported, Instance, ProjectClass, Super


class _Family(Enum):
    """These slots of a class hold what `self` and `cls` may be in its methods."""

    INSTANCES = auto()
    CLASSES = auto()


class Classes:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def define(self, cell: Cell, term: ClassDefinition) -> None:
        graph = self._graph
        graph.create(cell, [ProjectClass(cell)])
        for ancestor in self.order(cell):
            if isinstance(ancestor, Cell):
                graph.create(graph.slot(ancestor, _Family.INSTANCES), [Instance(cell)])
                graph.create(graph.slot(ancestor, _Family.CLASSES), [ProjectClass(cell)])

    def bind_self(self, cell: Cell, term: SelfParameter) -> None:
        family = _Family.CLASSES if term.is_class else _Family.INSTANCES
        self._graph.link(self._graph.slot(cell.unit.cells[term.owner], family), cell)

    def call_super(self, cell: Cell, term: SuperCall) -> None:
        for instance in self._graph.operand(cell, term.instance).of(Instance):
            self._graph.create(cell, [Super(instance.cls, cell.unit.cells[term.owner])])

    def order(self, cls: Cell, after: Cell | None = None) -> list[Cell | str]:
        """Return project classes as cells and library classes as names, the nearest first."""
        if not _definition(cls).bases:
            return [] if after is cls else [cls]
        order: list[Cell | str] = []
        self._visit(cls, set(), order)
        order.reverse()
        return order[order.index(after) + 1 :] if after in order else order

    def _visit(self, cls: Cell, seen: set[Cell | str], order: list[Cell | str]) -> None:
        """Reversed, this post-order has a shared base after its subclasses, as C3 does."""
        seen.add(cls)
        for base in reversed(_definition(cls).bases):
            cell = cls.unit.cells[base]
            for fact in cell.facts if self._graph.has_facts(cell) else ():
                if type(fact) is ProjectClass and fact.cell not in seen:
                    self._visit(fact.cell, seen, order)
                elif type(fact) is Imported and fact.name not in seen:
                    seen.add(fact.name)
                    order.append(fact.name)
        order.append(cls)

    def member(self, cls: Cell, name: str, after: Cell | None = None) -> Cell | None:
        """Find what a class body defines under a name. `super()` looks only `after` its class."""
        if after is None and (own := _own_member(cls, name)):
            return own
        for base in self.order(cls, after):
            if isinstance(base, Cell) and (inherited := _own_member(base, name)):
                return inherited
        return None

    def field(self, cls: Cell, name: str) -> Cell:
        """Return the cell for all that is assigned to an attribute of the class's instances."""
        return self._graph.slot(cls, name)

    def assigned_to(self, cls: Cell, name: str) -> list[Cell]:
        field = self._graph.peek(cls, name)
        return list(field.sources or ()) if field else []

    def library_bases(self, cls: Cell) -> list[str]:
        return [b for b in self.order(cls) if isinstance(b, str) and b != "builtins.object"]


def _definition(cls: Cell) -> ClassDefinition:
    assert isinstance(cls.term, ClassDefinition)
    return cls.term


def _own_member(cls: Cell, name: str) -> Cell | None:
    member = _definition(cls).members.get(name)
    return None if member is None else cls.unit.cells[member]
