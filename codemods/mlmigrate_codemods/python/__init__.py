"""Python and its standard library."""

from mlmigrate.api import Pack, rules_in
from mlmigrate_codemods.python.history import HISTORY
from mlmigrate_codemods.python.releases import INTRODUCED, RELEASES, version_names
from mlmigrate_codemods.python.removed import REMOVED

pack = Pack(
    name="python",
    releases=RELEASES,
    rules=rules_in(f"{__name__}.rules"),
    introduced=INTRODUCED,
    modules=["collections", "collections.abc"],
    removed=REMOVED,
    version_names=version_names,
    history=HISTORY,
    is_language=True,
)
