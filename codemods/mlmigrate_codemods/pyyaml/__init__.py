"""PyYAML."""

from mlmigrate_codemods.scientific.packs import library_pack
from mlmigrate_codemods.scientific.tables import minors

pack = library_pack(
    "pyyaml",
    title="PyYAML",
    releases=[*minors(3, 10, 13), *minors(5, 1, 4), "6.0"],
    modules=["yaml"],
    introduced={"yaml.FullLoader": "5.1", "yaml.full_load": "5.1"},
    advice={},
)
