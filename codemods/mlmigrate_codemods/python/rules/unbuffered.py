from mlmigrate.api import Call, Match, fix, rule
from mlmigrate_codemods.python.common.files import opening


@rule(
    "python/unbuffered",
    on=["builtins.open()", "builtins.file()", "os.fdopen()"],
    changed="3.0",
    errors=["ValueError: can't have unbuffered text I/O"],
)
def unbuffered(call: Call) -> Match | None:
    """Flush a text file at each line, since it can no longer be unbuffered.

    -log = open('log.txt', 'w', 0)
    +log = open('log.txt', 'w', 1)
    """
    mode, size, file = call.arg(1, "mode"), call.arg(2, "buffering"), opening(call)
    if mode is None or size is None or size.value.constant != 0:
        return None
    letters = mode.value.constant
    if not (file.is_text if file else isinstance(letters, str) and "b" not in letters):
        return None
    return fix(call, "Text files cannot be unbuffered.", size.replace("1"), safe=True)
