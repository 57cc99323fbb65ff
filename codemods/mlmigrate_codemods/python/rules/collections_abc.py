from mlmigrate.api import Match, Moves, Node, rule

_CLASSES = (
    "AsyncGenerator AsyncIterable AsyncIterator Awaitable ByteString Callable Collection Container "
    "Coroutine Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView "
    "MutableMapping MutableSequence MutableSet Reversible Sequence Set Sized ValuesView"
)
_MOVES = Moves(
    "python", {"3.7": {f"collections.{n}": f"collections.abc.{n}" for n in _CLASSES.split()}}
)


@rule(
    "python/collections-abc",
    on=_MOVES.triggers,
    changed="3.7",
    errors=[
        "AttributeError: module 'collections' has no attribute 'Iterable'",
        "ImportError: cannot import name 'Mapping' from 'collections'",
        "DeprecationWarning: Using or importing the ABCs from 'collections' instead of",
    ],
)
def collections_abc(node: Node) -> Match | None:
    """Take `Iterable`, `Mapping` and the other abstract classes from `collections.abc`.

    Their aliases in `collections` warn since 3.7 and are gone since 3.10.

        -from collections import Mapping, OrderedDict
        +from collections import OrderedDict
        +from collections.abc import Mapping
         is_table = isinstance(OrderedDict(), Mapping)
    """
    return _MOVES.match(node)
