"""The names of `tensorflow.python` that have gone, and where they are now."""

from functools import cache

from mlmigrate.api import Moves
from mlmigrate_codemods.tensorflow.common.tables import prefixes, table

_STRATEGY_CONTEXT = "tensorflow.python.distribute.distribution_strategy_context"


@cache
def rows() -> dict[str, list[str]]:
    """The first release without each name, and its new one."""
    own = {_STRATEGY_CONTEXT: ["2.15", "tensorflow.python.distribute.distribute_lib"]}
    public = table("public").items()
    return {old: row for old, row in public if not old.startswith(_STRATEGY_CONTEXT)} | own


@cache
def moves() -> Moves:
    by_release: dict[str, dict[str, str | None]] = {}
    for old, (release, new) in rows().items():
        by_release.setdefault(release, {})[old] = new
    return Moves("tensorflow", by_release)


def new_path(path: str) -> str:
    old = next((prefix for prefix in prefixes(path) if prefix in rows()), None)
    return rows()[old][1] + path.removeprefix(old) if old else path
