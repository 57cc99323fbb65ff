import ast

from mlmigrate.api import Call, Match, Node, Primitive, fix, rule

_GIVE_FLOATS = {"numpy.ceil", "numpy.floor", "numpy.sqrt", "numpy.round", "math.sqrt"}


@rule(
    "matplotlib/subplot-numbers",
    on=["matplotlib.pyplot.subplot()", ".add_subplot()"],
    changed="3.3",
    errors=[
        "ValueError: Number of rows must be a positive integer, not ...",
        "ValueError: Number of columns must be a positive integer, not ...",
        "ValueError: Single argument to subplot must be a three-digit integer, not ...",
    ],
)
def subplot_numbers(call: Call) -> Match | None:
    """Give `subplot` integers. It used to convert floats and strings itself.

     import matplotlib.pyplot as plt
    -plt.subplot('121')
    +plt.subplot(121)
    """
    if call.callees:
        return None
    edits = []
    for number in call.args:
        if isinstance(number.literal, str) and number.literal.isdigit():
            edits.append(number.replace(str(int(number.literal))))
        elif _is_no_integer(number):
            edits.append(number.replace("int({number})", number=number))
    return (
        fix(call, "A subplot's position takes integers now.", *edits, safe=True) if edits else None
    )


def _is_no_integer(number: Node) -> bool:
    if any(fact.type in (float, str) for fact in number.value.of(Primitive)):
        return True
    if isinstance(number.ast, ast.BinOp) and isinstance(number.ast.op, ast.Div):
        return True
    if isinstance(number.ast, ast.BinOp) and isinstance(number.ast.op, ast.Add | ast.Sub):
        return _is_no_integer(number.child("left")) or _is_no_integer(number.child("right"))
    return any(
        isinstance(made, Call) and made.qualname in _GIVE_FLOATS for made in number.origins()
    )
