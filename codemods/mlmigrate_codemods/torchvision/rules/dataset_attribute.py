import ast

from mlmigrate.api import (
    Attribute,
    Instance,
    Match,
    Node,
    Object,
    Project,
    fix,
    report,
    rule,
    with_assignments,
)
from mlmigrate_codemods.torchvision.model import DATASETS

_NAMES = {
    **dict.fromkeys(["train_data", "test_data"], "data"),
    **dict.fromkeys(["train_labels", "test_labels"], "targets"),
}
_CLASSES = {
    f"{DATASETS}.{name}"
    for name in ("MNIST", "FashionMNIST", "KMNIST", "EMNIST", "QMNIST", "CIFAR10", "CIFAR100")
}


@rule(
    "torchvision/dataset-attribute",
    on=[f".{name}" for name in _NAMES],
    changed="0.2.2",
    errors=[
        "AttributeError: 'CIFAR10' object has no attribute 'train_data'",
        "UserWarning: train_labels has been renamed targets",
    ],
)
@with_assignments
def dataset_attribute(node: Attribute) -> Match | None:
    """Use `data` and `targets` for the samples of MNIST and CIFAR datasets.

    They were `train_data` and `train_labels`, or `test_data` and `test_labels`. Storing under an
    old name fails on MNIST and has no effect on CIFAR. A subclass that fills these attributes
    itself is reported.

         from torchvision.datasets import CIFAR10
        -labels = CIFAR10('data').train_labels
        +labels = CIFAR10('data').targets
    """
    dataset, new = node.receiver, _NAMES[node.name]
    if not _is_dataset(dataset) or any(_defines(origin, node.name) for origin in node.sources()):
        return None
    message = f"A dataset's `{node.name}` is now `{new}`."
    mentions = [
        other
        for other in node.project.shared(_attributes)
        if new in (other.name, _NAMES.get(other.name))
        and set(other.receiver.value.known) & set(dataset.value.known)
    ]
    stores = [other for other in mentions if other.name != new and _is_stored(other)]
    if any(_copies(store, new) for store in stores):
        return None  # the project keeps the old name alive
    is_subclass = bool(dataset.value.of(Instance))
    if is_subclass and stores and not any(_copies(store, store.name) for store in stores):
        advice = f"The inherited methods read `{new}`, so use that name throughout the class."
        is_ported = any(other.name == new for other in mentions)
        return report(node, f"{message} {advice}") if _is_stored(node) and not is_ported else None
    return fix(node, message, node.rename(new), safe=dataset.value.is_certain and not is_subclass)


def _is_dataset(node: Node) -> bool:
    objects, instances = node.value.of(Object), node.value.of(Instance)
    kinds = [fact.type for fact in objects] + node.library_bases
    is_all = len(objects) + len(instances) == len(node.value.known)
    return is_all and 0 < len(node.value.known) <= sum(kind in _CLASSES for kind in kinds)


def _attributes(project: Project) -> list[Attribute]:
    """Every mention of an old or a new name on a dataset, in the files that have an old one."""
    nodes = dict.fromkeys(
        node
        for word in _NAMES
        for node in project.mentioning(word, ast.Attribute)
        if isinstance(node, Attribute) and (node.name in _NAMES or node.name in _NAMES.values())
    )
    return [node for node in nodes if _is_dataset(node.receiver)]


def _is_stored(node: Node) -> bool:
    return isinstance(node.ast.ctx, ast.Store) and not isinstance(node.parent.ast, ast.AugAssign)


def _copies(store: Node, name: str) -> bool:
    """Tell whether what is stored is made from the attribute of this name on a dataset."""
    values = store.statement.children("value")
    reads = (node for value in values for node in value.walk() if isinstance(node, Attribute))
    return any(read.name == name and _is_dataset(read.receiver) for read in reads)


def _defines(source: Node, name: str) -> bool:
    """Tell whether the value comes out of a property of the project's."""
    return getattr(source.scope.ast, "name", None) == name
