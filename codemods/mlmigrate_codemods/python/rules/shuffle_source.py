from mlmigrate.api import Call, Match, fix, rule

_HELPER = '''\
def {name}(x, random):
    """Shuffle with a source of numbers in [0, 1), as `random.shuffle` did before Python 3.11."""
    for i in reversed(range(1, len(x))):
        j = int(random() * (i + 1))
        x[i], x[j] = x[j], x[i]'''


@rule(
    "python/shuffle-source",
    on="random.shuffle()",
    changed="3.9",
    gone="3.11",
    errors=["TypeError: Random.shuffle() takes 2 positional arguments but 3 were given"],
)
def shuffle_source(call: Call) -> Match | None:
    """Keep the order that `random.shuffle(items, random)` gave, through a small helper.

    A constant function was a common way to shuffle two lists alike.
    """
    source = call.arg(1, "random")
    if source is None or source.literal is None:
        return None
    edit = call.function.replace("{f}", f=call.helper("shuffle_with", _HELPER))
    return fix(call, "`shuffle` no longer takes a source of random numbers.", edit, safe=True)
