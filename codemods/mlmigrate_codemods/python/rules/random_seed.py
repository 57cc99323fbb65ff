import ast

from mlmigrate.api import Call, Match, Node, fix, rule

_ERROR = "The only supported seed types are"
_CLOCKS = ("datetime.datetime.now", "datetime.datetime.today", "datetime.datetime.utcnow")
_SUPPORTED = ("builtins.str", "builtins.bytes", "builtins.NoneType")


@rule(
    "python/random-seed",
    on=["random.seed()", "random.Random()"],
    changed="3.9",
    gone="3.11",
    errors=[f"TypeError: {_ERROR}"],
)
def random_seed(call: Call) -> Match | None:
    """Hash a seed that is a date, a tuple or a NumPy integer, as `random` used to do itself.

     import datetime, random
    -random.seed(datetime.datetime.now())
    +random.seed(hash(datetime.datetime.now()))
    """
    seed = call.arg(0, "a")
    if seed is None or not _was_hashed(seed):
        return None
    edit = seed.replace("hash({x})", x=seed)
    return fix(seed, "A seed has to be a number, a string or bytes now.", edit, safe=True)


def _was_hashed(seed: Node) -> bool:
    if seed.has_failed_with(_ERROR):
        return not any(seen.is_a(*_SUPPORTED) for seen in seed.seen)
    made = seed.definition
    return (isinstance(made, Call) and made.qualname in _CLOCKS) or isinstance(made.ast, ast.Tuple)
