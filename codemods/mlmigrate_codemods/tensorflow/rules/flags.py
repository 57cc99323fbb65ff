import re

from packaging.version import Version

from mlmigrate.api import Attribute, Call, Match, Node, Primitive, fix, is_discarded, rule
from mlmigrate_codemods.tensorflow.common.releases import versions

_ABSL = "1.5"
_MODULES = [f"tensorflow.{v1}{app}flags" for v1 in ("", "compat.v1.") for app in ("", "app.")]
_KINDS = {bool: "boolean", int: "integer", float: "float"}
_INFINITE = ("numpy.inf", "numpy.Inf", "math.inf")
_COUNT = re.compile(r"(^|_)(size|num|n|steps?|epochs?|iters?|dim|layers|len|length|units)($|_)")
_SHARE = re.compile(r"rate|ratio|decay|prob|lr|weight|scale|frac|valid|test|step_size")
_MESSAGE = "A flag's default is converted to the flag's type now."


@rule(
    "tensorflow/flags",
    on=[
        *(f"{module}.FLAGS._parse_flags()" for module in _MODULES),
        *(f"{m}.DEFINE_{kind}()" for m in _MODULES for kind in ("integer", "float", "string")),
    ],
    changed=_ABSL,
    errors=[
        "IllegalFlagValueError: flag ...: Expect argument to be a string or int, found",
        "IllegalFlagValueError: flag ...: flag value must be a string, found",
        "AttributeError: _parse_flags",
    ],
)
def flags(call: Call) -> Match | None:
    """Give a flag the type of its default, which TensorFlow's own parser left as it was.

    A `DEFINE_float` with a whole number changes only if its name is that of a count, such as
    `batch_size`. `_parse_flags()` becomes a call of the flags.

         import tensorflow.compat.v1 as tf
        -tf.flags.DEFINE_integer('learning_rate', 0.002, 'The step of Adam')
        +tf.flags.DEFINE_float('learning_rate', 0.002, 'The step of Adam')
    """
    if not isinstance(call.function, Attribute):
        return None
    if call.function.name == "_parse_flags":
        return _parsing(call, call.function.receiver)
    name, default = call.arg(0, "name", "flag_name"), call.arg(1, "default", "default_value")
    if name is None or default is None:
        return None
    declared, actual = call.function.name.removeprefix("DEFINE_"), _kind_of(default)
    if actual in (None, declared):
        return None
    edit = call.function.rename(f"DEFINE_{actual}")
    if declared == "float":
        words = str(name.literal)
        is_count = actual == "integer" and _COUNT.search(words) and not _SHARE.search(words)
        if not (is_count and versions(call).earliest < Version(_ABSL)):
            return None
        return fix(call, _MESSAGE, edit, safe=False, evidence=f"`{words}` is taken for a count")
    if actual == "boolean" and declared == "integer":
        return None
    doubt = "a value from the command line gets the new type too"
    return fix(call, _MESSAGE, edit, safe=False, evidence=doubt)


def _kind_of(default: Node) -> str | None:
    if default.qualname in _INFINITE:
        return "float"
    types = {fact.type for fact in default.value.only(Primitive)}
    return _KINDS.get(types.pop()) if len(types) == 1 else None


def _parsing(call: Call, values: Node) -> Match | None:
    if not is_discarded(call) or call.args or call.keywords:
        return None
    edit = call.replace("{flags}(sys.argv, known_only=True)", flags=values)
    return fix(call, "`_parse_flags` is gone.", edit, safe=True)
