"""The solver's state, and the table that says which of its parts evaluates each kind of term."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mlmigrate.analysis import terms
from mlmigrate.analysis.attributes import Attributes
from mlmigrate.analysis.calls import evaluate_call, evaluate_context_entry
from mlmigrate.analysis.classes import Classes
from mlmigrate.analysis.flow import Flow
from mlmigrate.analysis.functions import Functions
from mlmigrate.analysis.graph import Cell, Effects, Graph, Unit
from mlmigrate.analysis.intervals import IntervalWatch
from mlmigrate.analysis.items import Items
from mlmigrate.analysis.literals import Literals
from mlmigrate.analysis.model import Facts, Models
from mlmigrate.analysis.modules import Modules
from mlmigrate.analysis.names import Names
from mlmigrate.analysis.operators import Operators
from mlmigrate.analysis.values import UNKNOWN, Fact, Primitive, TooMany, Unknown


class Solver:
    """Its parts reach each other through it, since a loop may run a call and a call a loop."""

    def __init__(
        self, units: dict[Path, Unit], modules: Modules, models: Models, watch: IntervalWatch
    ) -> None:
        self.graph = Graph(watch)
        self.models = models
        self.askers: dict[Cell, None] = {}
        """In these cells a model asked what the old end of an interval answers differently."""
        self.has_other_askers = False
        """A model asked such a thing when no cell was being evaluated."""
        self.names = Names(self, units, modules)
        self.classes = Classes(self.graph)
        self.functions = Functions(self)
        self.attributes = Attributes(self)
        self.items = Items(self)
        self.operators = Operators(self)
        self.callers: dict[Cell, dict[Cell, int]] = defaultdict(dict)
        """For each function, its call sites and how many of their arguments stand for `self`."""
        self.callees: dict[Cell, dict[Cell, None]] = defaultdict(dict)
        self.unknown = Cell(next(iter(units.values())), terms.Unmodelled())
        """This cell stands in for an argument that cannot be seen."""
        self.graph.add(self.unknown, [UNKNOWN])
        literals, flow = Literals(self.graph), Flow(self)
        self._evaluators: dict[type[terms.Term], Callable[[Cell, Any], None]] = {
            terms.Unmodelled: literals.unmodelled,
            terms.Constant: literals.constant,
            terms.FormattedString: literals.formatted_string,
            terms.SliceLiteral: literals.slice,
            terms.ContainerLiteral: literals.container,
            terms.ModuleImport: self.names.import_module,
            terms.FreeName: self.names.resolve_free,
            terms.FunctionDefinition: self.functions.define,
            terms.ClassDefinition: self.classes.define,
            terms.SelfParameter: self.classes.bind_self,
            terms.SuperCall: self.classes.call_super,
            terms.Join: flow.join,
            terms.Narrowing: flow.narrow,
            terms.Update: flow.update,
            terms.ContextEntry: partial(evaluate_context_entry, self),
            terms.CallExpression: partial(evaluate_call, self),
            terms.AttributeRead: self.attributes.read,
            terms.AttributeWrite: self.attributes.write,
            terms.ItemRead: self.items.read,
            terms.ItemWrite: self.items.write,
            terms.Iteration: self.items.loop,
            terms.Unpacking: self.items.unpack_target,
            terms.BinaryOperation: self.operators.binary,
            terms.UnaryOperation: self.operators.unary,
        }

    def settle(self) -> None:
        """Evaluate the scheduled cells, and all that they affect, until no cell grows."""
        watch = self.graph.watch
        if watch.end_step():
            self.has_other_askers = True
        for cell in self.graph.work():
            self._evaluators[type(cell.term)](cell, cell.term)
            if watch.is_stirred and watch.end_step():
                self.askers[cell] = None

    def rehearse(self, cell: Cell, models: Models) -> Effects:
        """Return what evaluating a solved cell under these models would do."""
        own, self.models = self.models, models
        effects = self.graph.rehearse(cell, self._evaluate_if_active)
        self.models = own
        return effects

    def _evaluate_if_active(self, cell: Cell) -> None:
        """A slot or a parameter only receives."""
        if evaluate := self._evaluators.get(type(cell.term)):
            evaluate(cell, cell.term)

    def accept(self, answer: Facts, subject: Fact, into: Cell) -> None:
        """Put in a cell what the models said of an operation on `subject`, if any of them knew."""
        if answer is not None:
            self.graph.create(into, answer)
        elif isinstance(subject, Unknown | TooMany):
            self.leave_unknown(into, subject.without_class())
        elif not isinstance(subject, Primitive):
            self.leave_unknown(into)

    def leave_unknown(self, cell: Cell, fact: Fact = UNKNOWN) -> None:
        """Record that neither the project nor a model says what a cell may hold.

        Parameters with unseen callers, and calls and operations that no model knows, all end
        here while the solver is still running. A fact put here reaches all that follows from it.
        """
        self.graph.create(cell, [fact])

    def release(self) -> None:
        """Cut the cycles. Freeing by reference counts is far cheaper than collecting."""
        self.graph.release()
        self.__dict__ = {}
