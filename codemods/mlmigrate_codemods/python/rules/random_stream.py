import ast

from mlmigrate.api import Call, Match, Project, report, rule
from mlmigrate_codemods.python.common.era import is_python2

_CHANGED = ("choice", "randint", "randrange", "sample", "shuffle")


@rule("python/random-stream", on="random.seed()", changed="3.2", silent=True)
def random_stream(call: Call) -> Match | None:
    """Report a seed after which `shuffle`, `choice`, `sample` or `randint` give other results.

    These functions draw integers in another way since Python 3.2. `random.random` and NumPy's
    generator still give the same numbers as before. The order of an epoch's batches and the draws
    for one sample are not reported.
    """
    if not call.args or not is_python2(call):
        return None
    draws = (draw for draw in call.project.shared(_draws) if draw not in call.args[0].origins())
    draw = next((d for d in draws if _may_split(d) and _may_share_process(call, d)), None)
    if draw is None:
        return None
    message = (
        "This seed gives other draws than in Python 2. Save any split that must stay the same."
    )
    return report(call, message, f"`{draw.text}` at {draw.where}")


def _may_share_process(seed: Call, draw: Call) -> bool:
    """Two notebooks do not, even if they import the same module."""
    are_notebooks = seed.path.endswith(".ipynb") and draw.path.endswith(".ipynb")
    return seed.path == draw.path if are_notebooks else seed.is_connected_to(draw)


def _may_split(draw: Call) -> bool:
    is_repeated = any(isinstance(outer.ast, ast.For | ast.While) for outer in draw.ancestors)
    if is_repeated and draw.qualname == "random.shuffle":
        return False
    return getattr(draw.scope, "name", "") != "__getitem__"


def _draws(project: Project) -> list[Call]:
    return [call for name in _CHANGED for call in project.calls(f"random.{name}")]
