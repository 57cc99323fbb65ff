import re
import warnings

from mlmigrate.api import Call, Match, report, rule
from mlmigrate_codemods.python.common.patterns import replace_pattern

_OPTIONAL_RUN = re.compile(r"(\\.|\[\^?\]?(?:\\.|[^\]])*\]|[^\\()|])\*")


@rule("python/regex-split", on="re.split()", changed="3.7", silent=True)
def regex_split(call: Call) -> Match | None:
    """Do not split on empty matches, which `re.split` used to pass over.

     import re
    -words = re.split('[ ,]*', 'ab, c')
    +words = re.split('[ ,]+', 'ab, c')
    """
    argument = call.arg(0, "pattern")
    pattern = argument.value.constant if argument else None
    if argument is None or not isinstance(pattern, str):
        return None
    message = "`re.split` also splits where the pattern matches nothing now."
    if _OPTIONAL_RUN.fullmatch(pattern):
        return replace_pattern(argument, pattern[:-1] + "+", message)
    if _OPTIONAL_RUN.fullmatch(pattern[1:-1]) and pattern[0] + pattern[-1] == "()":
        return replace_pattern(argument, pattern[:-2] + "+)", message)
    if pattern.startswith("(") and pattern.endswith("+)?"):
        return replace_pattern(argument, pattern[:-1], message)
    return (
        report(call, f"{message} Make it match at least one character.")
        if _matches_nothing(pattern)
        else None
    )


def _matches_nothing(pattern: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.fullmatch(pattern, "") is not None
    except re.error:
        return False
