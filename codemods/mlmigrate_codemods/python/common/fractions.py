"""Signs that the author of a division wanted a fraction, and so did not divide two integers.

They only ever keep a doubt from being reported, or speak for Python 3 where that is open.
"""

import ast
import re

from mlmigrate.api import Call, Node, Operation, Subscript, words
from mlmigrate_codemods.python.common.nodes import last_word, receiving_call
from mlmigrate_codemods.python.common.numbers import Part, parts_of

_QUOTIENTS = words(
    "acc accuracy alpha angle average avg density err error f1 frac fraction freq loss lr mean "
    "norm normalized p perc percent percentage ppl precision prob probs proportion rate ratio "
    "recall reward rewards scale score scores share std var variance weight weights"
)
_MEASURES = _QUOTIENTS | words(
    "beta cost coef dist distance eps epsilon gamma grad im image images img logits losses mu "
    "radians sigma tau temperature theta threshold w"
)
_COUNTS = words(
    "batch batches bs ch channel channels cols count counts depth dim dims epoch epochs filters "
    "height hidden hits id ids idx index iter iteration iters k kernel layers len length n nb "
    "num number pad period planes pos rows samples shape size sizes step steps stride total units "
    "width window workers"
)
_HOW_MANY = words("count len n num samples")
_TAKES_FRACTIONS = words("ceil cos exp log log10 log2 pow power round sin sqrt tanh uniform")
_TOTALS = words("sum max min norm amax reduce_sum")
_PIXEL_RANGES = (127, 255)
_WORD = re.compile(r"[A-Z]?[a-z]+\d?")


def is_meant_as_fraction(quotient: Operation) -> bool:
    """Whether rounding it down would make nonsense of it."""
    if quotient.left.literal == 1 or _is_mean(quotient) or _is_on_both_sides(quotient):
        return True
    if any(term.literal == 100 for term in _terms(quotient.left)[:2] if term != quotient.left):
        return True
    outer: Node = quotient
    while isinstance(outer.parent, Operation) or isinstance(outer.parent.ast, ast.UnaryOp):
        outer = outer.parent
        sides = [*outer.children("left"), *outer.children("right")]
        if any(isinstance(side.literal, float) or side.literal == 100 for side in sides):
            return True
    if last_word(receiving_call(outer)) in _TAKES_FRACTIONS:
        return True
    targets = outer.parent.children("targets") or outer.children("target")  # as of `+=`
    return any(_words_of(target) & _QUOTIENTS for target in targets)


def has_fractional_side(quotient: Operation) -> bool:
    """Whether a side of unknown type is called like a measurement, or is scaled like an image."""
    unknown = [side for side in (quotient.left, quotient.right) if Part.UNKNOWN in parts_of(side)]
    parts = (part for side in unknown for part in _terms(side))
    return quotient.right.literal in _PIXEL_RANGES or any(_words_of(p) & _MEASURES for p in parts)


def counts_something(quotient: Operation) -> bool:
    """Whether a side is called like a size or a count. Dividing by how many there are is a mean."""
    above, below = (
        {word for term in _terms(side) for word in _words_of(term)}
        for side in (quotient.left, quotient.right)
    )
    if all(len(word) == 1 for word in above | below):
        return True  # such names say nothing against it
    if below & _COUNTS and not below & _HOW_MANY:
        return True
    is_whole = Part.UNKNOWN not in parts_of(quotient.left)
    has_whole_divisor = below & _COUNTS or Part.UNKNOWN not in parts_of(quotient.right)
    return bool(has_whole_divisor and (is_whole or above & _COUNTS))


def is_share(quotient: Operation) -> bool:
    """`xs / xs.sum()` would be of no use if it were whole, so `xs` may be misjudged."""
    total = quotient.right
    parts = [total.receiver, *total.args[:1]] if isinstance(total, Call) else []
    return last_word(total) == "sum" and any(p and p.is_spelt_like(quotient.left) for p in parts)


def _is_mean(quotient: Operation) -> bool:
    """`sum(xs) / n` is a mean, and `xs / xs.sum()` a share."""
    left, right = (last_word(side.definition) for side in (quotient.left, quotient.right))
    return left == "sum" or right in _TOTALS


def _is_on_both_sides(quotient: Operation) -> bool:
    """`x / (1 + x)` and `2 * p * r / (p + r)` are formulas of real numbers."""
    right = quotient.right
    if not (isinstance(right, Operation) and right.operator in ("+", "-")):
        return False
    above, below = (
        {t.text for t in _terms(side) if t.literal is ...} for side in (quotient.left, right)
    )
    return bool(above & below)


def _terms(node: Node) -> list[Node]:
    if isinstance(node, Operation):
        return [*_terms(node.left), *_terms(node.right)]
    if isinstance(node.ast, ast.UnaryOp):
        return _terms(node.child("operand"))
    return [node]


def _words_of(node: Node) -> set[str]:
    """The words of its last name, which for an item are those of its key or else its container."""
    if isinstance(node, Subscript):
        key = node.index.literal
        return _split(key) if isinstance(key, str) else _words_of(node.receiver)
    named = node.function if isinstance(node, Call) else node
    return _split(getattr(named.ast, "id", "") or getattr(named.ast, "attr", ""))


def _split(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}
