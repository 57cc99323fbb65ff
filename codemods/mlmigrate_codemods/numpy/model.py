"""The NumPy pack's answers to the analysis."""

from collections.abc import Sequence

from mlmigrate.api import (
    Array,
    Container,
    Fact,
    Facts,
    Imported,
    Invocation,
    LibraryObject,
    Model,
    Primitive,
    Seen,
    Slice,
    Unknown,
    Value,
    words,
)
from mlmigrate_codemods.numpy.common.facts import (
    ARRAY,
    MATRIX,
    QUOTIENT,
    SCALAR,
    Measure,
    Numeric,
    PerAxis,
    agreed,
    array,
    is_whole,
    numeric_of,
)

ROUNDERS = [
    f"numpy.{name}"
    for name in ["floor", "ceil", "trunc", "rint", "fix", "round", "round_", "around"]
]
FILLED = ["numpy.zeros", "numpy.ones", "numpy.empty"]
SAMPLERS = ["numpy.random.rand", "numpy.random.randn"]

# Not `product` or `math`, which another star import may as well have brought.
_STAR_IMPORTED = words(
    "Inf Infinity infty NaN NAN NINF PINF float_ string_ unicode_ alltrue sometrue cumproduct "
    "round_ mat asfarray asscalar in1d trapz row_stack"
)
_SIZED = words("int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64")
_DTYPES = {
    **{name: name for name in _SIZED},
    **dict.fromkeys(["float", "float_", "double"], "float64"),
    **dict.fromkeys(["int", "int_", "long"], "int64"),
    **dict.fromkeys(["bool", "bool_"], "bool"),
}
_CONVERTERS = words("array asarray ascontiguousarray")
_REAL_FUNCTIONS = words("sqrt exp log log2 log10 sin cos tanh")
_GIVE_ARRAYS = words(
    "concatenate stack vstack hstack dstack column_stack tile pad full eye meshgrid load loadtxt "
    "genfromtxt expand_dims cumsum sort argsort unique delete append"
)
_GIVE_VECTORS = words("arange linspace flatnonzero bincount")
_SIZE_POSITIONS = {"choice": 1, "randint": 2, "uniform": 2, "normal": 2, "random": 0}
_RANDOM_STATE = "numpy.random.RandomState"
_COMPARISONS = words("== != < <= > >=")
_DEEPEST_NESTING = 4


def own_name(name: str) -> str:
    """Return NumPy's name for `scipy.floor` and the like, which were its own functions."""
    is_repeated = name.rpartition(".")[0] in ("scipy", "scipy.random")
    return "numpy" + name.removeprefix("scipy") if is_repeated else name


class NumpyModel(Model):
    def provides(self, name: str) -> bool:
        package, _, last = name.rpartition(".")
        return package == "numpy" and last in _STAR_IMPORTED

    def adopt(self, fact: LibraryObject) -> Facts:
        is_own = type(fact) is LibraryObject and fact.classes <= {ARRAY, MATRIX}
        return [array(cls=cls) for cls in sorted(fact.classes)] if is_own else None

    def observe(self, fact: Fact, seen: Seen) -> Facts:
        if seen.is_own or not seen.is_a(ARRAY, SCALAR):
            return None
        rank = None if seen.shape is None else len(seen.shape)
        cls = MATRIX if seen.is_a(MATRIX) else ARRAY
        if type(fact) is Unknown:
            return [array(seen.dtype or None, rank, cls)]
        if not (isinstance(fact, Array) and fact.library == "numpy") or fact.is_guess:
            return None
        rank = rank if fact.rank is None else fact.rank
        return [array(fact.dtype or seen.dtype or None, rank, cls)]

    def call(self, name: str, call: Invocation) -> Facts:
        if name == _RANDOM_STATE:
            return [LibraryObject.of_class(_RANDOM_STATE)]
        package, _, last = own_name(name).rpartition(".")
        if package not in ("numpy", "numpy.random") or call.unpacks:
            return None
        result = _function(last, call) if package == "numpy" else _sample(last, call)
        return None if result is None else [result]

    def method(self, receiver: Fact, name: str, call: Invocation) -> Facts:
        if not isinstance(receiver, Unknown) or call.unpacks:
            return None
        if _RANDOM_STATE in receiver.library_classes:
            return None if (drawn := _sample(name, call)) is None else [drawn]
        kind = numeric_of(receiver)
        if kind and kind.is_numpy:
            result = _method(kind, name, call, start=0)
            return None if result is None else [result]
        # The name shows what an unknown receiver gives. A frame's `astype` gives a frame.
        if name == "astype" and not receiver.library_classes and receiver.library != "pandas":
            return [array(_dtype(call.arg(0, "dtype")))]
        return [array()] if name == "numpy" else None

    def attribute(self, receiver: Fact, name: str) -> Facts:
        match receiver, name:
            case Array(library="numpy"), "T":
                return [receiver]
            case Array(library="numpy", dtype=dtype), "flat":
                return [array(dtype, 1)]
            case Array(library="numpy"), "shape":
                return [PerAxis("numpy", item=Primitive(int))]
            case Unknown(library), "shape" if type(receiver.without_class()) is Unknown:
                return [PerAxis(library, item=Measure(library))]
        return None

    def index(self, receiver: Fact, indices: Sequence[Value]) -> Facts:
        if isinstance(receiver, PerAxis):
            return [receiver if indices and indices[0].of(Slice) else receiver.item]
        if not _is_array(receiver) or any(isinstance(index.constant, str) for index in indices):
            return None
        assert isinstance(receiver, Array)
        picked = [index for index in indices if len(index.of(Slice)) < len(index.facts)]
        rank = receiver.rank
        if rank and len(picked) <= rank and all(is_whole(agreed(index)) for index in picked):
            return [array(receiver.dtype, rank - len(picked))]
        is_choice = len(indices) == 1 and [f.type for f in indices[0].only(Container)] == ["list"]
        return [array(receiver.dtype, 1 if rank == 1 and is_choice else None)]

    def iterate(self, receiver: Fact) -> Facts:
        match receiver:
            case PerAxis(item=item):
                return [item]
            case Array(library="numpy", dtype=dtype, rank=rank):
                return [array(dtype, rank - 1 if rank else None)]
        return None

    def binary(self, operator: str, left: Fact, right: Fact) -> Facts:
        if not (isinstance(left, Array | Measure) or isinstance(right, Array | Measure)):
            return None
        first, second = numeric_of(left), numeric_of(right)
        if first is None or second is None:
            return None if operator in _COMPARISONS else _with_unknown(left, right)
        if operator == "@":
            return [_product(first, second)]
        rank = None if first.rank is None or second.rank is None else max(first.rank, second.rank)
        is_numpy = first.is_numpy or second.is_numpy
        if operator in _COMPARISONS:
            return [array("bool", rank)] if is_numpy else None
        dtype = _promoted(operator, first, second)
        if is_numpy:
            return [array(dtype, rank)]
        size = next(fact for fact in (left, right) if isinstance(fact, Measure))
        return [Measure(size.library, dtype=dtype)]

    def unary(self, operator: str, operand: Fact) -> Facts:
        return [operand] if _is_array(operand) or isinstance(operand, Measure) else None


def _is_array(fact: Fact) -> bool:
    return isinstance(fact, Array) and fact.library == "numpy"


def _with_unknown(left: Fact, right: Fact) -> Facts:
    """An array's other operand is hardly ever another library's object."""
    own, other = (left, right) if _is_array(left) else (right, left)
    is_plain = type(other) is Unknown and other.may_come_from("argparse")
    return [Unknown("numpy")] if _is_array(own) and is_plain else None


def _dtype(given: Value, default: str | None = None) -> str | None:
    if not given:
        return default
    names = {fact.name if isinstance(fact, Imported) else str(given.constant) for fact in given}
    return _DTYPES.get(names.pop().rpartition(".")[2]) if len(names) == 1 else None


def _rank_of_shape(shape: Value) -> int | None:
    if is_whole(agreed(shape)):
        return 1
    tuples = [fact for fact in shape.of(Container) if fact.type == "tuple"]
    lengths = {fact.length for fact in tuples}
    return lengths.pop() if len(lengths) == 1 and len(tuples) == len(shape.known) else None


def _rank_of_data(data: Value, call: Invocation) -> int | None:
    for depth in range(_DEEPEST_NESTING):
        if not (data.is_certain and data.only(Container)):
            kind = agreed(data)
            return None if kind is None or kind.rank is None else kind.rank + depth
        if any(fact.type not in ("list", "tuple") for fact in data.of(Container)):
            break
        data = call.items(data)
    return None


def _sample(name: str, call: Invocation) -> Fact | None:
    if name in ("rand", "randn"):
        return array("float64", len(call.args)) if call.args else Primitive(float)
    size = call.arg(_SIZE_POSITIONS[name], "size") if name in _SIZE_POSITIONS else None
    return array(None, _rank_of_shape(size)) if size else None


def _function(name: str, call: Invocation) -> Fact | None:
    first, dtype = call.arg(0), call.arg(1, "dtype")
    if f"numpy.{name}" in FILLED:
        return array(_dtype(dtype, "float64"), _rank_of_shape(call.arg(0, "shape")))
    if name in ("zeros_like", "ones_like", "empty_like"):
        return array(_dtype(dtype))
    if name in ("matrix", "mat", "asmatrix"):
        return array(_dtype(dtype), cls=MATRIX)
    if name in _GIVE_ARRAYS or name in _GIVE_VECTORS:
        return array(_dtype(call.arg(None, "dtype")), 1 if name in _GIVE_VECTORS else None)
    if name in ("frombuffer", "fromstring", "fromfile"):
        return array(_dtype(dtype, "float64"), 1)
    if name == "argwhere":
        return array("int64", 2)
    if name in ("where", "nonzero"):
        return PerAxis("numpy", item=array("int64", 1)) if len(call.args) == 1 else None
    if not first:
        return None
    if name in _CONVERTERS:
        return _converted(first, dtype, call)
    if name in _SIZED:
        return array(name, _rank_of_data(first, call))
    kind = agreed(first)
    if name in _REAL_FUNCTIONS or f"numpy.{name}" in ROUNDERS:
        return array(_real_dtype(name, kind.dtype if kind else None), _rank_of_data(first, call))
    return _method(kind, name, call, start=1) if kind and kind.is_numpy else None


def _converted(data: Value, dtype: Value, call: Invocation) -> Array:
    """Another library's object, such as an image, may say what array it stands for."""
    views = Value(tuple(fact.as_array() or fact for fact in data))
    kind = None if data.known else agreed(views)
    if kind:
        return array(_dtype(dtype, kind.dtype), kind.rank)
    kind = agreed(data)
    return array(_dtype(dtype, kind.dtype if kind else None), _rank_of_data(data, call))


def _real_dtype(function: str, given: str | None) -> str | None:
    if given in ("int64", QUOTIENT) and "round" not in function:
        return "float64"
    return given if "round" in function or "float" in (given or "") else None


def _method(kind: Numeric, name: str, call: Invocation, start: int) -> Array | None:
    """`start` is the position of the first argument after the array."""
    other = call.arg(start)
    match name:
        case "astype":
            return array(_dtype(call.arg(start, "dtype")), kind.rank)
        case "copy" | "transpose" | "abs":
            return array(kind.dtype, kind.rank)
        case "clip":
            return array(None, kind.rank)
        case "squeeze" | "repeat" | "take" | "swapaxes":
            return array(kind.dtype)
        case "ravel" | "flatten":
            return array(kind.dtype, 1)
        case "reshape":
            count = len(call.args) - start
            return array(kind.dtype, count if count > 1 and not start else _rank_of_shape(other))
        case "max" | "min" | "mean" | "std" | "sum":
            is_kept = name in ("max", "min") or "float" in (kind.dtype or "")
            is_total = not call.arg(start, "axis", "keepdims", "out")
            dtype = _dtype(call.arg(None, "dtype"), kind.dtype if is_kept else None)
            return array(dtype, 0 if is_total else None)
        case "dot" | "matmul" if other:
            return _product(kind, agreed(other))
    return None


def _product(left: Numeric, right: Numeric | None) -> Array:
    return array(None, left.rank + right.rank - 2 if left.rank and right and right.rank else None)


def _promoted(operator: str, left: Numeric, right: Numeric) -> str | None:
    dtypes = {left.dtype, right.dtype}
    if dtypes <= {"int64", "float64", QUOTIENT}:
        if "float64" in dtypes:
            return "float64"
        return QUOTIENT if operator == "/" or QUOTIENT in dtypes else "int64"
    for wide, other in ((left, right), (right, left)):
        if wide.dtype == "float32" and wide.rank != 0 and (other.rank == 0 or len(dtypes) == 1):
            return "float32"
    return None
