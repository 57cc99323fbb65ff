from packaging.version import Version

from mlmigrate.api import Call, Match, fix, rule

_FLAGS = {"on": "True", "true": "True", "off": "False", "false": "False"}
_ALWAYS_TRUE = Version("3.1")


@rule(
    "matplotlib/on-and-off",
    on=[
        *("matplotlib.pyplot.tick_params()", ".tick_params()", ".set_tick_params()"),
        *("matplotlib.pyplot.grid()", "matplotlib.pyplot.box()", ".grid()"),
    ],
    changed="2.2",
    impact="numbers",
)
def on_and_off(call: Call) -> Match | None:
    """Pass booleans for `'on'` and `'off'`. Any string counts as true now, so ticks come back.

     import matplotlib.pyplot as plt
    -plt.tick_params(axis='x', labelbottom='off')
    +plt.tick_params(axis='x', labelbottom=False)
    """
    if call.callees or not call.imports("matplotlib", "pylab"):
        return None
    given = [*call.args[:1], *call.keywords.values()]
    flags = {node: _FLAGS.get(str(node.literal)) for node in given}
    edits = [node.replace(flag) for node, flag in flags.items() if flag]
    if "False" not in flags.values():
        return None
    message = "The string 'off' counts as true now."
    if call.project.ranges["matplotlib"].earliest >= _ALWAYS_TRUE:
        return None  # it did so when the code was written, too
    return fix(call, message, *edits, safe=True)
