import ast

from mlmigrate.api import Call, Match, fix, rule
from mlmigrate_codemods.gym.common.porting import is_only_on_gym

_LOST_LEVELS = {"DEBUG": "10", "INFO": "20", "DISABLED": "50"}


@rule(
    "gym/log-level",
    on=[
        f"{gym}.logger.{name}()"
        for gym in ("gym", "gymnasium")
        for name in ("set_level", "setLevel")
    ],
    changed="1.0",
    errors=["AttributeError: module 'gymnasium.logger' has no attribute 'set_level'"],
)
def log_level(call: Call) -> Match | None:
    """Assign the logger's `min_level`, which is all that `set_level` did.

     import gymnasium as gym
    -gym.logger.set_level(40)
    +gym.logger.min_level = 40
    """
    level = call.arg(0, "level")
    is_member = isinstance(call.function.ast, ast.Attribute)
    if not (level and is_member and isinstance(call.parent.ast, ast.Expr)):
        return None
    if is_only_on_gym(call):
        return None
    name = (level.qualname or "").partition(".logger.")[2]
    logger = call.function.child("value")
    edit = call.parent.replace("{x}.min_level = {n}", x=logger, n=_LOST_LEVELS.get(name, level))
    return fix(call, "The logger has lost `set_level`.", edit, safe=True)
