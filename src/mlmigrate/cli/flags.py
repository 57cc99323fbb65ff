"""The flags that packs bring."""

import sys
from collections.abc import Mapping

from mlmigrate.packs.listing import listed_tables, pack_entries


def pack_flags() -> dict[str, Mapping[str, str]]:
    """Return each pack's name, with its options and their help.

    Tables tell them without the engine.
    """
    listings = listed_tables()
    if "mlmigrate.packs.installed" in sys.modules or any(entry.attr for entry in pack_entries()):
        from mlmigrate.packs.installed import installed_packs

        listings = installed_packs().listings
    return {name: listings[name].options for name in sorted(listings)}
