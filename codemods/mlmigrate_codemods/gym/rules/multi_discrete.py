import ast

from mlmigrate.api import Attribute, Call, Match, Node, Project, Subscript, fix, rule

_CLASSES = ("gym.spaces.MultiDiscrete", "gymnasium.spaces.MultiDiscrete")
_REFUSAL = "nvec (counts) have to be positive"
_HELPER = '''\
def {name}(bounds):
    """Return the arguments of a `MultiDiscrete` for pairs of a lowest and a highest value."""
    low, high = numpy.array(bounds, dtype=int).T
    return dict(nvec=high - low + 1, start=low)'''


@rule(
    "gym/multi-discrete",
    on=[*(f"{name}()" for name in _CLASSES), ".shape"],
    changed="0.10",
    needs="0.29",
    only_if=lambda module: module.project.has_word("MultiDiscrete"),
    errors=[f"ValueError: {_REFUSAL}"],
)
def multi_discrete(node: Node) -> Match | None:
    """Give `MultiDiscrete` counts, where it took a lowest and a highest value for each entry.

    The pairs must be written out and start at 0, or `migrate run` must have seen them refused.
    The `shape` of such a space was a number, which is followed where a run has seen the space.
    """
    if isinstance(node, Attribute):
        return _shape(node)
    bounds = _bounds(node)
    if bounds is None:
        return None
    helper = node.helper("counts_of", _HELPER)
    edit = node.replace(
        "{space}(**{helper}({x}))", space=node.child("func"), helper=helper, x=bounds
    )
    return fix(node, "`MultiDiscrete` takes counts now, and not pairs of bounds.", edit, safe=False)


def _bounds(call: Node) -> Node | None:
    if not isinstance(call, Call) or len(call.args) != 1 or call.keywords or call.unpacks:
        return None
    if call.qualname not in _CLASSES:
        return None
    pairs = [item.children("elts") for item in call.args[0].definition.children("elts")]
    # A count of 0 was never valid, so this is no table of counts.
    is_written = bool(pairs) and all(len(pair) == 2 and pair[0].literal == 0 for pair in pairs)
    is_refused = call.has_failed_with(_REFUSAL) and call.project.ranges["gym"].starts_before("0.10")
    return call.args[0] if is_written or is_refused else None


def _shape(shape: Attribute) -> Match | None:
    seen = shape.receiver.seen
    is_space = bool(seen) and all(each.classes[0].endswith(".MultiDiscrete") for each in seen)
    if not is_space or isinstance(shape.parent, Subscript) or not shape.project.shared(_has_bounds):
        return None
    edit = shape.replace("{shape}[0]", shape=shape)
    return fix(shape, "The shape of a `MultiDiscrete` space was a number.", edit, safe=False)


def _has_bounds(project: Project) -> bool:
    return any(map(_bounds, project.mentioning("MultiDiscrete", ast.Call)))
