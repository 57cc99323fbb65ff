"""Solve all the summaries of a project together."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from mlmigrate.analysis.evaluate import Evaluator
from mlmigrate.analysis.graph import Cell, Unit
from mlmigrate.analysis.model import Model
from mlmigrate.analysis.modules import Modules
from mlmigrate.analysis.values import UNKNOWN

_COMPUTED = {"call", "index", "iterate", "unpack", "binary", "unary", "attribute"}
_NAMES = {"import", "free", "join", "function", "class"}
_SETTLED = _NAMES - {"class"} | {"parameter"}
_PASSIVE = {"slot", "join"}


def solve(units: dict[Path, Unit], modules: Modules, models: Sequence[Model]) -> Evaluator:
    for unit in units.values():
        unit.cells = [Cell(unit, term) for term in unit.summary.terms]
    cells = [cell for unit in units.values() for cell in unit.cells]
    functions = [cell for cell in cells if cell.term[0] == "function"]
    solver = Evaluator(units, modules, models)
    graph = solver.graph
    for function in functions:
        if function.term[1].binding == "method":
            solver.methods[function.unit.group, function.term[1].name].append(function)
    # Names first: which method a call reaches must not be decided before the bases are known.
    graph.schedule(cell for cell in cells if cell.term[0] in _NAMES)
    graph.drain(solver.evaluate)
    graph.schedule(cell for cell in cells if cell.term[0] not in _SETTLED)
    graph.drain(solver.evaluate)

    def open_uncalled(candidates: Iterable[Cell]) -> None:
        for function in candidates:
            if not solver.callers.get(function):
                graph.current = function
                solver.open(function)
                graph.drain(solver.evaluate)

    def fill_gaps() -> None:
        gaps = [cell for cell in cells if not cell.facts and _is_computed(cell)]
        while dry := [cell for cell in gaps if not cell.facts and _is_dry(cell)]:
            for cell in dry:
                if not cell.facts:
                    graph.create(cell, [UNKNOWN])
                    graph.drain(solver.evaluate)

    # What nothing in the project provides is unknown. Entry points go first, since what they
    # build may turn out to call the remaining methods.
    open_uncalled(f for f in functions if f.term[1].owner is None or f.term[1].name == "__init__")
    fill_gaps()
    open_uncalled(reversed(functions))
    fill_gaps()
    return solver


def _is_computed(cell: Cell) -> bool:
    is_method_name = cell.term[0] == "attribute" and cell.term[3]
    return cell.term[0] in _COMPUTED and not is_method_name


def _is_dry(cell: Cell) -> bool:
    """Whether a cell is empty of itself, rather than waiting for another expression."""
    seen, pending = {cell}, [cell]
    while pending:
        for source in pending.pop().sources or ():
            if source not in seen:
                if source.term[0] not in _PASSIVE:
                    return False
                seen.add(source)
                pending.append(source)
    return not cell.is_starved
