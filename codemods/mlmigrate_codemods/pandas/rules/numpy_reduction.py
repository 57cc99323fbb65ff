from mlmigrate.api import Call, Match, cannot_tell, fix, report, rule, words
from mlmigrate_codemods.pandas.common.frames import is_frame, is_surely_table

# NumPy hands these to the frame's own method, with `axis=None`. Each has the release from which
# pandas takes that for all axes.
_RELEASES = {
    **dict.fromkeys(words("numpy.{mean max min amax amin}"), "2.0"),
    **dict.fromkeys(words("numpy.{sum prod std var}"), "3.0"),
}


@rule("pandas/numpy-reduction", on=[f"{name}()" for name in _RELEASES], changed="3.0", silent=True)
def numpy_reduction(call: Call) -> Match | None:
    """Pass `axis=0` where NumPy reduces a frame, which gave a number for each column.

    Now it gives one number for the whole frame. A value that may also be an array is reported.

         import numpy as np
         import pandas as pd
        -spreads = np.std(pd.DataFrame({'a': [1], 'b': [3]}))
        +spreads = np.std(pd.DataFrame({'a': [1], 'b': [3]}), axis=0)
    """
    data = call.arg(0, "a")
    if data is None or call.unpacks or call.passes(1, "axis"):
        return None
    was_frame = bool(data.seen) and all(seen.is_a("pandas.DataFrame") for seen in data.seen)
    if not (was_frame or is_frame(data)):
        return None
    if not call.project.ranges["pandas"].starts_before(_RELEASES[str(call.qualname)]):
        return None
    message = f"`{call.function.text}` of a frame gives one number now, not one for each column."
    if was_frame or is_surely_table(data):
        return fix(call, message, call.add_argument("axis", "0"), safe=False)
    return cannot_tell(data, meanwhile=report(call, f"{message} Pass `axis=0` if this is a frame."))
