"""The dtype and the rank of arrays and numbers, as they were before NumPy 2."""

import ast
from typing import NamedTuple

from mlmigrate.api import Attribute, Call, Container, Node, Operation, Primitive, Subscript
from mlmigrate_codemods.scientific.tables import under, words
from mlmigrate_codemods.scientific.tracing import iterated, trace


class Numeric(NamedTuple):
    dtype: str | None = None
    rank: int | None = None
    is_numpy: bool = True
    """Else it is a Python number."""


PYTHON_INT, PYTHON_FLOAT = Numeric("int64", 0, False), Numeric("float64", 0, False)
ROUNDERS = under("numpy", "floor ceil trunc rint fix round round_ around")
FILLED = under("numpy", "zeros ones empty")
SAMPLERS = under("numpy.random", "rand randn")

INT_RANGES = {
    f"{sign}int{bits}": range(2**bits) if sign else range(-(2 ** (bits - 1)), 2 ** (bits - 1))
    for bits in (8, 16, 32, 64)
    for sign in ("u", "")
}

_SIZED = words("int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64")
_DTYPES = {
    **{name: name for name in _SIZED},
    **dict.fromkeys(["float", "float_", "double"], "float64"),
    **dict.fromkeys(["int", "int_", "long"], "int64"),
}
_CONVERTERS = under("numpy", "array asarray ascontiguousarray")
_REAL_FUNCTIONS = [*ROUNDERS, *under("numpy", "sqrt exp log log2 log10 sin cos tanh")]
_KEEP_ALL = words("copy clip transpose abs")
_KEEP_DTYPE = words("squeeze repeat take swapaxes")
_GIVE_ARRAYS = under(
    "numpy",
    "concatenate stack vstack hstack dstack column_stack tile pad full eye meshgrid load loadtxt "
    "genfromtxt zeros_like ones_like expand_dims cumsum sort argsort unique delete append matrix",
)
_GIVE_VECTORS = under("numpy", "arange linspace flatnonzero bincount")
_BYTE_MODES: dict[object, int] = {"L": 2, "P": 2, "RGB": 3, "RGBA": 3}
_SIZE_POSITIONS = {"choice": 1, "randint": 2, "uniform": 2, "normal": 2, "random": 0}


def numpy_name(call: Call) -> str:
    """Its `qualname`, but `scipy.floor` and the like were NumPy's own functions."""
    name = call.qualname or ""
    is_repeated = name.rpartition(".")[0] in ("scipy", "scipy.random")
    return "numpy" + name.removeprefix("scipy") if is_repeated else name


def numeric(node: Node) -> Numeric | None:
    """What all the origins agree on, if each is an array or a number."""
    found = trace(node, _classify)
    kinds = [kind for kind in found if kind]
    if not kinds or None in found:
        return None
    dtypes, ranks = {kind.dtype for kind in kinds}, {kind.rank for kind in kinds}
    return Numeric(
        dtypes.pop() if len(dtypes) == 1 else None,
        ranks.pop() if len(ranks) == 1 else None,
        all(kind.is_numpy for kind in kinds),
    )


def is_array(node: Node) -> bool:
    kind = numeric(node)
    return bool(kind and kind.is_numpy and kind.rank != 0)


def rank(node: Node) -> int | None:
    """Of an array, a number, or nested lists of them."""
    for depth in range(4):
        if not (node.value.is_certain and node.value.only(Container)):
            kind = numeric(node)
            return None if kind is None or kind.rank is None else kind.rank + depth
        items = node.item_sources()
        if not items:
            break
        node = items[0]
    return None


def is_int(node: Node) -> bool:
    kind = numeric(node)
    return bool(kind and kind.rank == 0 and "int" in (kind.dtype or ""))


def indices(node: Subscript) -> list[Node]:
    return node.index.children("elts") if isinstance(node.index.ast, ast.Tuple) else [node.index]


def _classify(node: Node) -> Numeric | None:
    if isinstance(node, Call) and not (node.qualname or "").startswith("builtins."):
        return _result(node)
    if isinstance(node, Operation):
        return _combined(node)
    if isinstance(node, Subscript) and isinstance(node.ast.ctx, ast.Load):
        return _part(node)
    if isinstance(node, Attribute):
        kind = numeric(node.receiver) if node.name in ("T", "flat") else None
        return kind._replace(rank=1) if kind and node.name == "flat" else kind
    if isinstance(node.ast, ast.UnaryOp) and isinstance(node.ast.op, ast.USub):
        return numeric(node.child("operand"))
    if (rows := iterated(node)) and (kind := numeric(rows)):
        return kind._replace(rank=kind.rank - 1 if kind.rank else None)
    if isinstance(node, Call) and node.qualname == "builtins.round":
        return None  # a float in Python 2 only
    types = {fact.type for fact in node.value.only(Primitive)} if node.value.is_certain else None
    return PYTHON_INT if types == {int} else PYTHON_FLOAT if types == {float} else None


def _dtype(node: Node | None, default: str | None = None) -> str | None:
    if node is None:
        return default
    return _DTYPES.get(str(node.qualname or node.value.constant).rpartition(".")[2])


def _rank_of_shape(shape: Node | None) -> int | None:
    if shape is None:
        return None
    lengths = {fact.length for fact in shape.value.only(Container) if fact.type == "tuple"}
    return 1 if is_int(shape) else lengths.pop() if len(lengths) == 1 else None


def _result(call: Call) -> Numeric | None:
    name, first = numpy_name(call), call.arg(0)
    package, _, last = name.rpartition(".")
    if call.unpacks:
        return None
    if call.receiver:
        return _method_result(call.receiver, call.method or "", call, 0)
    if name in FILLED:
        return Numeric(_dtype(call.arg(1, "dtype"), "float64"), _rank_of_shape(first))
    if name in SAMPLERS:
        return Numeric("float64", len(call.args)) if first else PYTHON_FLOAT
    if package == "numpy.random" and last in _SIZE_POSITIONS:
        size = call.arg(_SIZE_POSITIONS[last], "size")
        return Numeric(None, _rank_of_shape(size)) if size else None
    if name in _GIVE_ARRAYS or name in _GIVE_VECTORS:
        return Numeric(_dtype(call.arg(None, "dtype")), 1 if name in _GIVE_VECTORS else None)
    if name in ("numpy.frombuffer", "numpy.fromstring", "numpy.fromfile"):
        return Numeric(_dtype(call.arg(1, "dtype"), "float64"), 1)
    if name == "numpy.argwhere":
        return Numeric("int64", 2)
    if name == "cv2.imread":
        return Numeric("uint8", 3) if len(call.args) == 1 and not call.keywords else Numeric()
    if package == "math" and last in ("sqrt", "exp", "log", "pow"):
        return PYTHON_FLOAT
    if package != "numpy" or first is None:
        return None
    given = numeric(first)
    if name in _CONVERTERS and (axes := _byte_image_rank(first.definition)):
        return Numeric(_dtype(call.arg(1, "dtype"), "uint8"), axes)
    if name in _CONVERTERS:
        return Numeric(_dtype(call.arg(1, "dtype"), given and given.dtype), rank(first))
    if last in _SIZED:
        return Numeric(last, rank(first))
    if name in _REAL_FUNCTIONS:
        keeps_ints = "round" in last
        dtype = given.dtype if given else None
        return Numeric("float64" if dtype == "int64" and not keeps_ints else dtype, rank(first))
    return _method_result(first, last, call, 1)


def _byte_image_rank(node: Node) -> int | None:
    mode = node.arg(0, "mode") if isinstance(node, Call) and node.method == "convert" else None
    return _BYTE_MODES.get(mode.literal) if mode else None


def _method_result(receiver: Node, name: str, call: Call, start: int) -> Numeric | None:
    """`start` is the position of the first argument after the array."""
    kind, other = numeric(receiver), call.arg(start)
    if name == "astype":
        is_pandas = any(getattr(fact, "library", "") == "pandas" for fact in receiver.value)
        return None if is_pandas else Numeric(_dtype(call.arg(0, "dtype")), kind and kind.rank)
    if name == "numpy":
        return Numeric()
    if kind is None or not kind.is_numpy:
        return None
    if name in _KEEP_ALL:
        return kind if name != "clip" else kind._replace(dtype=None)
    if name in _KEEP_DTYPE:
        return kind._replace(rank=None)
    if name in ("ravel", "flatten"):
        return kind._replace(rank=1)
    if name == "reshape":
        count = len(call.args) - start
        return kind._replace(rank=count if count > 1 else _rank_of_shape(other))
    if name in ("max", "min", "mean", "std", "sum"):
        is_kept = name in ("max", "min") or "float" in (kind.dtype or "")
        is_whole = other is None and not call.keywords
        return Numeric(kind.dtype if is_kept else None, 0 if is_whole else None)
    if name in ("dot", "matmul") and other:
        return _product(kind, numeric(other))
    return None


def _product(left: Numeric, right: Numeric | None) -> Numeric:
    return Numeric(None, left.rank + right.rank - 2 if left.rank and right and right.rank else None)


def _part(node: Subscript) -> Numeric | None:
    whole = node.receiver
    if isinstance(whole, Attribute) and whole.name == "shape":
        return None if isinstance(node.index.ast, ast.Slice) else PYTHON_INT
    if isinstance(whole, Call) and whole.qualname in ("numpy.where", "numpy.nonzero"):
        return Numeric("int64", 1) if len(whole.args) == 1 else None
    kind, parts = numeric(whole), indices(node)
    if kind is None or any(isinstance(part.value.constant, str) for part in parts):
        return None
    picked = [part for part in parts if not isinstance(part.ast, ast.Slice)]
    if kind.rank and len(picked) <= kind.rank and all(map(is_int, picked)):
        return kind._replace(rank=kind.rank - len(picked))
    return kind._replace(rank=None)


def _combined(node: Operation) -> Numeric | None:
    left, right = numeric(node.left), numeric(node.right)
    if left is None or right is None:
        return None
    if node.operator == "@":
        return _product(left, right)
    is_numpy = left.is_numpy or right.is_numpy
    ranks = None if left.rank is None or right.rank is None else max(left.rank, right.rank)
    if isinstance(node.ast, ast.Compare):
        return Numeric("bool", ranks) if is_numpy else None
    return Numeric(_promoted(node, left, right), ranks, is_numpy)


def _promoted(node: Operation, left: Numeric, right: Numeric) -> str | None:
    dtypes = {left.dtype, right.dtype}
    if dtypes == {"int64"} and node.operator == "/":
        python = node.project.ranges.get("python")
        return None if python and python.starts_before("3.0") else "float64"
    if dtypes <= {"int64", "float64"}:
        return "float64" if "float64" in dtypes else "int64"
    for array, other in ((left, right), (right, left)):
        if array.dtype == "float32" and array.rank != 0 and (other.rank == 0 or len(dtypes) == 1):
            return "float32"
    return None
