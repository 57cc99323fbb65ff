from mlmigrate.api import Match, Moves, Node, fix, rule

_MOVES = Moves("scipy", {"1.12": {"scipy.integrate.simps": "scipy.integrate.simpson"}})


@rule(
    "scipy/simpson",
    on=_MOVES.triggers,
    changed="1.12",
    errors=["ImportError: cannot import name 'simps' from 'scipy.integrate'"],
)
def simpson(node: Node) -> Match | None:
    """Use `simpson` for `simps`.

    With an even number of samples, SciPy 1.11 and later treat the last interval more exactly than
    before, so the change is only `likely`.

         from scipy import integrate
        -area = integrate.simps([1, 4, 9])
        +area = integrate.simpson([1, 4, 9])
    """
    match = _MOVES.match(node)
    if match is None or not node.project.ranges["scipy"].starts_before("1.11"):
        return match
    doubt = "the result differs slightly for an even number of samples"
    return fix(node, match.message, *match.edits, safe=False, evidence=doubt)
