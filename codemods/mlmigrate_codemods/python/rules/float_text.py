from mlmigrate.api import Call, Match, Operation, Primitive, report, rule
from mlmigrate_codemods.python.common.era import is_python2
from mlmigrate_codemods.python.common.nodes import callee, receiving_call
from mlmigrate_codemods.python.common.numbers import Part, parts_of
from mlmigrate_codemods.python.common.strings import derived

_TAKES_PATHS = ("open", "os.path.join", "os.path.exists", "torch.load", "numpy.load")


@rule("python/float-text", on="builtins.str()", changed="3.2", silent=True)
def float_text(call: Call) -> Match | None:
    """Report a computed float in a file's name: `str` gave 12 digits, and gives up to 17 now."""
    number = call.arg(0)
    if number is None or {fact.type for fact in number.value.only(Primitive)} != {float}:
        return None
    is_computed = any(isinstance(origin, Operation) for origin in number.origins())
    if not (is_computed and is_python2(call) and Part.FRACTION in parts_of(number)):
        return None
    if not any(callee(receiving_call(piece)) in _TAKES_PATHS for piece in derived(call)):
        return None
    return report(call, "This file's name may get more digits now. `'%.12g'` gives the old ones.")
