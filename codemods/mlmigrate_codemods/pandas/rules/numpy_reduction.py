from mlmigrate.api import (
    Call,
    Match,
    Node,
    Operation,
    attribute_on,
    cannot_tell,
    fix,
    report,
    rule,
    words,
)
from mlmigrate_codemods.pandas.common.frames import is_frame, is_surely_table

# NumPy hands these to the frame's own method, with `axis=None`. Each has the release from which
# pandas takes that for all axes.
_RELEASES = {
    **dict.fromkeys(words("numpy.{mean max min amax amin}"), "2.0"),
    **dict.fromkeys(words("numpy.{sum prod std var}"), "3.0"),
}
_LOOPS = words("builtins.{all any len list sorted zip}")
_OF_SERIES = words("idxmax idxmin iloc loc sort_values to_dict to_frame")


@rule("pandas/numpy-reduction", on=[f"{name}()" for name in _RELEASES], changed="3.0", silent=True)
def numpy_reduction(call: Call) -> Match | None:
    """Pass `axis=0` where NumPy reduces a frame, which gave a number for each column.

    Now it gives one number for the whole frame. A value that may also be an array is reported,
    unless the result is used in a way that one number does not allow.

         import numpy as np
         import pandas as pd
        -spreads = np.std(pd.DataFrame({'a': [1], 'b': [3]}))
        +spreads = np.std(pd.DataFrame({'a': [1], 'b': [3]}), axis=0)
    """
    data = call.arg(0, "a")
    if data is None or call.unpacks or call.passes(1, "axis"):
        return None
    was_frame = bool(data.seen) and all(seen.is_a("pandas.DataFrame") for seen in data.seen)
    was_frame = was_frame or (call.imports("pandas") and _is_used_as_series(call))
    if not (was_frame or is_frame(data)):
        return None
    if not call.project.ranges["pandas"].starts_before(_RELEASES[str(call.qualname)]):
        return None
    message = f"`{call.function.text}` of a frame gives one number now, not one for each column."
    if was_frame or is_surely_table(data):
        return fix(call, message, call.add_argument("axis", "0"), safe=False)
    return cannot_tell(data, meanwhile=report(call, f"{message} Pass `axis=0` if this is a frame."))


def _is_used_as_series(result: Node) -> bool:
    """Only a frame gave several numbers. Arithmetic with a literal keeps their shape."""
    user = result.parent
    if isinstance(user, Operation):
        other = user.right if user.left == result else user.left
        return isinstance(other.literal, int | float) and _is_used_as_series(user)
    is_looped_over = isinstance(user, Call) and user.qualname in _LOOPS and result in user.args
    return is_looped_over or attribute_on(result) in _OF_SERIES
