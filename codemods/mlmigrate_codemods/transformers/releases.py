"""The library's releases and package names, and the names that tell them apart."""

RELEASES = (
    *(f"0.{minor}" for minor in range(1, 7)),
    *(f"1.{minor}" for minor in range(3)),
    *(f"2.{minor}" for minor in range(12)),
    *(f"3.{minor}" for minor in range(6)),
    *(f"4.{minor}" for minor in range(58)),
    *(f"5.{minor}" for minor in range(28)),
)

FIRST_PACKAGE = "pytorch_pretrained_bert"
SECOND_PACKAGE = "pytorch_transformers"
OLD_PACKAGES = (FIRST_PACKAGE, SECOND_PACKAGE)
PACKAGES = (*OLD_PACKAGES, "transformers")

INTRODUCED = {
    "transformers.models": "4.0",
    "transformers.pytorch_utils": "4.16",
    "transformers.generation": "4.25",
    "transformers.BertTokenizerLegacy": "5.0",
}


def in_any_package(*names: str) -> list[str]:
    """Triggers for top-level names, whatever the package is called."""
    return [f"{package}.{name}" for package in PACKAGES for name in names]
