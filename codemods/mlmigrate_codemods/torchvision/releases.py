"""torchvision's releases, and how code tells them apart."""

from typing import SupportsIndex

from packaging.version import Version

from mlmigrate.api import Node, Range

RELEASES = tuple(f"0.{minor}" for minor in range(1, 30))

WITH_TORCH = {
    **dict.fromkeys(["0.1", "0.2"], "0.1"),
    **dict.fromkeys(["0.3", "0.4", "1.0"], "0.2"),
    "1.1": "0.3",
    "1.2": "0.4",
    **{f"1.{minor}": f"0.{minor + 1}" for minor in range(3, 14)},
    **{f"2.{minor}": f"0.{minor + 15}" for minor in range(15)},
}

INTRODUCED = {
    "torchvision.transforms.Resize": "0.2",
    "torchvision.transforms.RandomResizedCrop": "0.2",
    "torchvision.ops": "0.3",
    "torchvision.models.detection": "0.3",
    "torchvision.transforms.InterpolationMode": "0.9",
    "torchvision.models.get_model": "0.14",
    "torchvision.transforms.v2": "0.15",
    "torchvision.tv_tensors": "0.16",
}


class _VersionAsMeant(str):
    """Checks written for a minor version of one digit come out as they will once they are fixed.

    `torchvision/version-check` sees to each of them, so rules must look at the branch it leads to.
    """

    def __getitem__(self, key: SupportsIndex | slice) -> str:
        is_cut_short = key in (slice(3), slice(0, 3)) and Version(self).minor >= 10
        return "0.99" if is_cut_short else super().__getitem__(key)

    def __lt__(self, other: str) -> bool:
        return Version(self) < Version(other)

    def __le__(self, other: str) -> bool:
        return Version(self) <= Version(other)

    def __gt__(self, other: str) -> bool:
        return Version(self) > Version(other)

    def __ge__(self, other: str) -> bool:
        return Version(self) >= Version(other)


def version_names(release: Version) -> dict[str, object]:
    number = f"{release.major}.{release.minor}.{release.micro}"
    return {"torchvision.__version__": _VersionAsMeant(number)}


def versions(node: Node) -> Range:
    return node.project.ranges["torchvision"]
