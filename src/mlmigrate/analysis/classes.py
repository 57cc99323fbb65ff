"""The project's classes: method resolution order, members and library bases."""

from mlmigrate.analysis.graph import Cell, Graph
from mlmigrate.analysis.values import Imported, ProjectClass


class Classes:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def order(self, cls: Cell, after: Cell | None = None) -> list[Cell | str]:
        """Project classes as cells and library classes as names, nearest first."""
        if not cls.term[1]:
            return [] if after is cls else [cls]
        order: list[Cell | str] = []
        self._visit(cls, set(), order)
        order.reverse()
        return order[order.index(after) + 1 :] if after in order else order

    def _visit(self, cls: Cell, seen: set[Cell | str], order: list[Cell | str]) -> None:
        """Reversed, this post-order has a shared base after its subclasses, as C3 does."""
        seen.add(cls)
        for term in reversed(cls.term[1]):
            for fact in self._graph.read(cls.unit.cells[term]).facts:
                if type(fact) is ProjectClass and fact.cell not in seen:
                    self._visit(fact.cell, seen, order)
                elif type(fact) is Imported and fact.name not in seen:
                    seen.add(fact.name)
                    order.append(fact.name)
        order.append(cls)

    def member(self, cls: Cell, name: str, after: Cell | None = None) -> Cell | None:
        if after is None and name in cls.term[2]:
            return cls.unit.cells[int(cls.term[2][name])]
        for base in self.order(cls, after):
            if isinstance(base, Cell) and name in base.term[2]:
                return base.unit.cells[int(base.term[2][name])]
        return None

    def library_bases(self, cls: Cell) -> list[str]:
        return [b for b in self.order(cls) if isinstance(b, str) and b != "builtins.object"]
