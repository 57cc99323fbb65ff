from mlmigrate.api import Call, Match, rule
from mlmigrate_codemods.scientific.arguments import Arguments, OldDefault

_DEFAULTS = Arguments("scipy", (["scipy.stats.mode"], OldDefault("1.9", "keepdims", "True", 3)))


@rule(
    "scipy/old-default",
    on=_DEFAULTS.triggers,
    changed="1.9",
    silent=True,
    symptoms=["IndexError: invalid index to scalar variable."],
)
def old_default(call: Call) -> Match | None:
    """Keep the axis that `stats.mode` reduces, as it did by default.

     from scipy import stats
    -winner = stats.mode([2, 7, 7])[0][0]
    +winner = stats.mode([2, 7, 7], keepdims=True)[0][0]
    """
    return _DEFAULTS.match(call)
