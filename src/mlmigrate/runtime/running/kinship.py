"""Tell which of a library's names has taken the place of one that it refuses.

A name that is merely similar may be a typing error, or mean something else, so it never counts.
"""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

_COUNT = re.compile(r"^(n|nb|num|number_of)_")
_SYNONYMS = [
    set(names.split())
    for names in (
        "axis dim",
        "lr learning_rate",
        "eps epsilon",
        "tol tolerance",
        "std stddev",
        "sr sample_rate sampling_rate",
        "freq frequency period",
        "seed random_state random_seed rng",
        "iter n_iter max_iter iterations num_iterations epochs nb_epoch n_epochs num_epochs",
        "fname filename file_name filepath file_path path",
        "workers n_jobs nb_worker num_workers n_workers processes",
        "cmap colormap",
    )
]
# With one of these added, a name means another thing: `skip_header` is not `header`.
_TURNING = re.compile("not?|non|skip|disable|ignore|drop|exclude|inverse|log|min|max|use|is|has")
_ALIKE_AS_A_TYPING_ERROR = 0.8


def new_keyword(old: str, names: Sequence[str]) -> str | None:
    """The closest kind of likeness decides, and only if it singles out one name."""
    for is_alike in (_is_respelt, _is_synonym, _is_qualified):
        if alike := [name for name in names if is_alike(old, name)]:
            return alike[0] if len(alike) == 1 else None
    return None


def was_split(old: str, names: Sequence[str]) -> bool:
    """Tell whether several names extend it, as `width_x` and `width_y` do. None has its meaning."""
    return sum(name.startswith(f"{old}_") and _is_qualified(old, name) for name in names) > 1


def new_member(old: str, names: Sequence[str]) -> str | None:
    """An object has many members, so only case, underscores and Python 2's `iter` may differ."""
    forms: list[Callable[[str], str]] = [_letters, lambda name: _letters(name).removeprefix("iter")]
    for form in forms:
        if alike := [n for n in names if _letters(n) == form(old) and not n.startswith("__")]:
            return alike[0] if len(alike) == 1 else None
    return None


def is_mistyped(old: str, name: str) -> bool:
    return SequenceMatcher(None, old, name).ratio() >= _ALIKE_AS_A_TYPING_ERROR


def _letters(name: str) -> str:
    return name.lower().replace("_", "")


def _is_respelt(old: str, name: str) -> bool:
    stems = {_letters(_COUNT.sub("n", each.lower())).removesuffix("s") for each in (old, name)}
    return len(stems) == 1


def _is_synonym(old: str, name: str) -> bool:
    return any({old, name} <= group for group in _SYNONYMS)


def _is_qualified(old: str, name: str) -> bool:
    """One has a word more, as `vector_size` has beside `size`."""
    fewer, more = sorted((set(each.split("_")) for each in (old, name)), key=len)
    added = more - fewer
    return fewer < more and len(added) == 1 and not _TURNING.fullmatch(added.pop())
