import re

from mlmigrate.api import Call, Match, rule
from mlmigrate_codemods.python.common.patterns import replace_pattern

_FUNCTIONS = "compile findall finditer fullmatch match search split sub subn"
# Escapes and character classes are matched only to be passed over.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|(\(\?[aiLmsux]+\))", re.S)


@rule(
    "python/regex-flags",
    on=[f"re.{name}()" for name in _FUNCTIONS.split()],
    changed="3.11",
    errors=["re.error: global flags not at the start of the expression"],
)
def regex_flags(call: Call) -> Match | None:
    """Move `(?i)` and other flags to the start of their pattern. They always applied to all of it.

     import re
    -name = re.compile('^(?i)resnet')
    +name = re.compile('(?i)^resnet')
    """
    argument = call.arg(0, "pattern")
    pattern = argument.value.constant if argument else None
    if argument is None or not isinstance(pattern, str):
        return None
    flags = "".join(token[1] or "" for token in _TOKEN.finditer(pattern))
    if pattern.startswith(flags):
        return None
    new = flags + _TOKEN.sub(lambda token: "" if token[1] else token[0], pattern)
    return replace_pattern(argument, new, "Flags must stand at the start of a pattern now.")
