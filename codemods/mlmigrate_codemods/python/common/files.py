"""Whether a file holds text or bytes, going by what is done with it. Python 2 did not ask."""

import ast
from dataclasses import dataclass
from functools import cached_property

from mlmigrate.api import Call, Edit, Node, Unknown, attribute_on, method_called_on, words
from mlmigrate_codemods.python.common.era import is_python2, is_surely_python2
from mlmigrate_codemods.python.common.nodes import (
    callee,
    is_field,
    is_iterated,
    is_print_target,
    last_word,
    receiving_call,
)
from mlmigrate_codemods.python.common.strings import derived, is_decoded, roots, text_use

OPENERS = ("open", "file", "gzip.open")
PICKLERS = words("pickle cPickle _pickle six.moves.cPickle dill cloudpickle marshal")
HASHES = words("md5 sha1 sha224 sha256 sha384 sha512")
_BINARY_FILE_USERS = words(
    "torch.load torch.save numpy.load numpy.save numpy.savez numpy.savez_compressed PIL.Image.open"
)
_BYTES_USERS = HASHES | words(
    "b64encode decompress frombuffer fromstring unpack unpack_from BytesIO ParseFromString"
)
_BYTES_MAKERS = words("pack tobytes tostring SerializeToString compress")
_BINARY_LIBRARIES = words(
    "base64 bz2 gzip h5py lmdb socket struct subprocess tarfile urllib urllib2 zipfile zlib"
)
_TEXT_MAKERS = words(
    "str repr unicode format raw_input input json.dumps os.listdir glob.glob os.getcwd sys.argv "
    "sys.stdin .decode"
)


@dataclass
class Opening:
    """A call of `open`, with a mode that can be read."""

    call: Call
    mode: str

    @cached_property
    def handles(self) -> list[Node]:
        uses = list(self.call.uses())
        items = (use.parent for use in uses if is_field(use, "context_expr"))
        targets = [target for item in items for target in item.children("optional_vars")]
        return uses + [use for target in targets for use in target.uses()]

    @cached_property
    def pieces(self) -> list[Node]:
        return derived(self.call)

    @property
    def was_binary(self) -> bool:
        return "b" in self.mode or (callee(self.call) == "gzip.open" and "t" not in self.mode)

    @property
    def is_text(self) -> bool:
        """Once it is migrated."""
        return not self.binary_use and (not self.was_binary or self.text_use is not None)

    @cached_property
    def binary_use(self) -> Node | None:
        calls = map(receiving_call, self.handles)
        users: list[Node | None] = [
            call for call in calls if is_pickler(call) or callee(call) in _BINARY_FILE_USERS
        ]
        reads = [piece for piece in self.pieces if last_word(piece) == "read"]
        later = (receiving_call(use) for read in reads for use in read.uses())
        takers = [*map(receiving_call, reads), *(c for c in later if last_word(c) == "loads")]
        users += [call for call in takers if last_word(call) in _BYTES_USERS or is_pickler(call)]
        users += [r for data in self._written for r in roots(data) if _makes_bytes(r)]
        return next(iter(users), None)

    @cached_property
    def csv_use(self) -> Node | None:
        calls = map(receiving_call, self.handles)
        return next((call for call in calls if callee(call).startswith("csv.")), None)

    @cached_property
    def text_use(self) -> Node | None:
        dumped = (h for h in self.handles if callee(receiving_call(h)) == "json.dump")
        printed = filter(is_print_target, self.handles)
        if found := self.csv_use or next(dumped, None) or next(printed, None):
            return found
        if any(map(_is_used_by_offset, self.handles)) or any(map(meets_bytes, self.pieces)):
            return None
        if "r" not in self.mode:
            if any(callee(data) == "chr" for data in self._written):
                return None  # each is one byte, which a text file would encode
            if not is_python2(self.call) and any(
                last_word(part) == "encode" for data in self._written for part in data.walk()
            ):
                return None  # on Python 3, what is encoded is meant to be bytes
            return next((d for d in self._written if any(map(_is_plain_text, roots(d)))), None)
        if found := text_use(self.pieces):
            return found
        if not is_surely_python2(self.call) or any(map(is_decoded, self.pieces)):
            return None
        return next(filter(_is_read_by_line, self.handles), None)

    @property
    def _written(self) -> list[Node]:
        writers = (h for h in self.handles if attribute_on(h) in ("write", "writelines"))
        return [arg for call in map(method_called_on, writers) if call for arg in call.args]

    def mode_edits(self) -> list[Edit]:
        mode = self.mode.replace("U", "") if "r" in self.mode else self.mode.replace("U", "r")
        if self.binary_use and not self.was_binary:
            mode = mode.replace("t", "") + "b"
        elif self.is_text and self.was_binary:
            mode = mode.replace("b", "")
            if callee(self.call) == "gzip.open":  # whose default is binary
                mode += "t"
        if mode == self.mode:
            return []
        given = self.call.arg(1, "mode")
        where: str | int = "mode" if self.call.keywords else 1
        edits = [given.replace(repr(mode)) if given else self.call.add_argument(where, repr(mode))]
        if self.was_binary and self.is_text and self.csv_use:
            edits.append(self.call.add_argument("newline", "''"))
        return edits

    def codec_edits(self, codec: str, errors: object = None) -> list[Edit]:
        """Let the file do the decoding or encoding."""
        options = {"encoding": codec, "errors": errors}
        wanted = {name: value for name, value in options.items() if isinstance(value, str)}
        missing = (name for name in wanted if not self.call.passes(None, name))
        return self.mode_edits() + [self.call.add_argument(n, repr(wanted[n])) for n in missing]


def opening(node: Node) -> Opening | None:
    if not isinstance(node, Call) or callee(node) not in OPENERS or node.unpacks:
        return None
    given = node.arg(1, "mode")
    mode = given.literal if given else "r"
    return Opening(node, mode) if isinstance(mode, str) else None


def is_text(root: Node) -> bool:
    """Tell whether one of a string's `roots` gives `str` once it is migrated."""
    if file := opening(root):
        return file.is_text
    name = callee(root) or root.qualname or ""
    if isinstance(root, Call) and name in ("codecs.open", "io.open"):
        return root.passes(2 if name == "codecs.open" else 3, "encoding")
    is_option = any(getattr(fact, "library", None) == "argparse" for fact in root.value)
    is_option = is_option and not isinstance(root, Call)  # such as its `encode`
    is_written = isinstance(root.literal, str) and not _is_binary_literal(root)
    is_literal = is_written or isinstance(root.ast, ast.JoinedStr)
    return is_literal or is_option or name in _TEXT_MAKERS or name.startswith("os.path.")


def is_bytes(root: Node) -> bool:
    """Likewise, whether it surely gives `bytes`."""
    if file := opening(root):
        return not file.is_text
    libraries = {fact.library for fact in root.value.of(Unknown)}
    return _makes_bytes(root) or last_word(root) == "encode" or bool(libraries & _BINARY_LIBRARIES)


def _is_plain_text(root: Node) -> bool:
    return callee(root) not in OPENERS and root.literal != "" and is_text(root)


def _is_binary_literal(node: Node) -> bool:
    """Python 2 needed no `b` before a magic number."""
    text = node.literal
    if not isinstance(text, str):
        return isinstance(text, bytes)
    is_escaped = "\\x" in node.text or "\\0" in node.text
    return is_escaped and getattr(node.ast, "kind", None) != "u" and is_python2(node)


def is_pickler(call: Node | None) -> bool:
    """This also sees through a name that a fallback import gives two meanings."""
    names = (
        [getattr(fact, "name", "") for fact in call.function.value]
        if isinstance(call, Call)
        else []
    )
    return any(name.rpartition(".")[0] in PICKLERS for name in names)


def _makes_bytes(root: Node) -> bool:
    return last_word(root) in _BYTES_MAKERS or is_pickler(root) or isinstance(root.literal, bytes)


def meets_bytes(piece: Node) -> bool:
    around = method_called_on(piece) or piece.parent
    choices = (child for child in around.children() if isinstance(child.ast, ast.IfExp))
    others = [*around.children(), *(branch for choice in choices for branch in choice.children())]
    return last_word(around) in _BYTES_USERS or any(map(_is_binary_literal, others))


def _is_used_by_offset(handle: Node) -> bool:
    call = method_called_on(handle)
    if call and attribute_on(handle) == "seek":
        return [arg.literal for arg in call.args] != [0]
    return bool(call and attribute_on(handle) in ("read", "readinto") and call.args)


def _is_read_by_line(handle: Node) -> bool:
    is_counted = last_word(receiving_call(handle)) in ("enumerate", "tqdm")
    is_read = attribute_on(handle) in ("readline", "readlines") and method_called_on(handle)
    return is_iterated(handle) or is_counted or bool(is_read)
