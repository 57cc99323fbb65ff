"""TensorFlow's releases, and how code tells them apart."""

from packaging.version import Version

from mlmigrate.api import Node, Range

ONE_KERAS = "2.2"
"""From then on, standalone Keras only hands on to `tf.keras`."""
NEW_OPTIMIZERS = "2.11"
LAST_KERAS_2 = "2.15"
KERAS_3 = "2.16"


def version_names(release: Version) -> dict[str, object]:
    """Keras numbers its releases by itself, so its `__version__` is not among these."""
    roots = ("tensorflow", "tensorflow.compat.v1", "tensorflow.compat.v2")
    names = (f"{root}.{name}" for root in roots for name in ("__version__", "version.VERSION"))
    return dict.fromkeys(names, f"{release.major}.{release.minor}.{release.micro}")


def versions(node: Node) -> Range:
    return node.project.ranges["tensorflow"]
