from mlmigrate.api import Call, Match, fix, rule, words
from mlmigrate_codemods.gym.common.porting import is_only_on_gym

_MAKERS = words("{gym gymnasium}.make")
_WRAPPERS = words("{gym gymnasium}.wrappers.{AutoResetWrapper autoreset.AutoResetWrapper}")
_WRAPPER = '''\
class {name}(gymnasium.Wrapper):
    """Reset in the step that ends an episode. gymnasium's `Autoreset` does so one step later."""

    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            final = dict(final_observation=observation, final_info=info)
            observation, info = self.env.reset()
            info = dict(info, **final)
        return observation, reward, terminated, truncated, info'''


@rule(
    "gym/autoreset",
    on=[f"{name}()" for name in sorted(_MAKERS | _WRAPPERS)],
    changed="1.0",
    errors=["TypeError: __init__() got an unexpected keyword argument 'autoreset'"],
)
def autoreset(call: Call) -> Match | None:
    """Define a wrapper for `make(autoreset=True)` and `AutoResetWrapper`.

    It resets on an episode's last step, as they did.
    """
    flag = call.keywords.get("autoreset")
    is_wrapper = call.qualname in _WRAPPERS
    if not (is_wrapper or (flag and flag.literal is True)) or is_only_on_gym(call):
        return None
    wrapper = call.helper("SameStepAutoreset", _WRAPPER)
    if flag:
        edits = [flag.delete(), call.replace("{wrapper}({env})", wrapper=wrapper, env=call)]
    else:
        edits = [call.function.replace("{wrapper}", wrapper=wrapper)]
    return fix(
        call, "Nothing in gymnasium resets on an episode's last step now.", *edits, safe=True
    )
