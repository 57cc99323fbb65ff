"""Recognise the library's tokenizers and their calls."""

import ast
import re
from dataclasses import dataclass, field

from mlmigrate.api import Attribute, Call, Container, Instance, Node, Object, Unknown
from mlmigrate_codemods.transformers.common.evidence import (
    Classes,
    classes_of,
    last_word,
    packages_near,
)
from mlmigrate_codemods.transformers.model.classes import LibraryClass, library_class

ENCODERS = ("encode", "encode_plus", "batch_encode_plus")
EARLY_PARAMETERS = ["text", "text_pair", "add_special_tokens", "max_length", "stride"]
WORDPIECE = {"Bert", "DistilBert", "Electra", "MobileBert", "LayoutLM", "Funnel", "MPNet", "Lxmert"}
CLS_AND_SEP = {*WORDPIECE, "Roberta", "Albert", "XLMRoberta", "Camembert"}
BYTE_PAIR = {"GPT2", "Roberta", "Bart", "Longformer", "Deberta", "OpenAIGPT", "CLIP"}


@dataclass(frozen=True)
class Belief:
    """Falsy unless the expression holds one of the library's tokenizers."""

    classes: Classes = field(default_factory=list)
    is_certain: bool = False

    def __bool__(self) -> bool:
        return bool(self.classes)

    @property
    def families(self) -> set[str]:
        return {cls.family for cls in self.classes}


def tokenizer(node: Node | None, is_telling: bool = False) -> Belief:
    """With `is_telling`, what is done with it shows what an unknown object must be."""
    if node is None:
        return Belief()
    if classes := [cls for cls in classes_of(node) if cls.is_tokenizer]:
        # A table of classes blurs with the models and configs beside them, which does no harm.
        objects = [fact for fact in node.value.of(Object) if library_class(fact.type)]
        heirs = node.value.of(Instance) if node.library_bases else []
        is_own = len(node.value.known) == len(objects) + len(heirs)
        if is_own and len(classes) == len(classes_of(node)):
            return Belief(classes, True)
        is_plausible = is_telling or (is_own and "tok" in last_word(node).lower())
        return Belief(classes) if is_plausible else Belief()
    is_named = "tokenizer" in last_word(node).lower()
    if node.value.known or not (is_named or is_telling or _is_annotated(node)):
        return Belief()
    packages = packages_near(node)
    # What another library made is its own, but a checkpoint or an option may hold anything.
    makers = {fact.library for fact in node.value.of(Unknown)} - {None, *packages}
    if makers - {"builtins", "pickle", "joblib", "torch"} or not node.value:
        return Belief()
    return Belief([LibraryClass(package, "PreTrainedTokenizer") for package in packages])


def _is_annotated(node: Node) -> bool:
    hints = (hint for origin in node.origins() for hint in origin.children("annotation"))
    return any(LibraryClass("", last_word(hint)).is_tokenizer for hint in hints)


def encoding_tokenizer(call: Call) -> Belief:
    """Return the tokenizer of `tok(text)`, `tok.encode(text)` and their like."""
    if call.callees:
        return Belief()
    if call.qualname == "functools.partial" and call.args:
        bound = call.args[0]
        return tokenizer(bound.child("value") if last_word(bound) in ENCODERS else bound)
    if call.method in (*ENCODERS, "__call__"):
        return tokenizer(call.receiver, is_telling=str(call.method).endswith("_plus"))
    return tokenizer(call.function)


def inherited_member(node: Attribute, is_telling: bool = False) -> Belief:
    """For `tok.name`, unless the project's own subclass defines or sets that name."""
    is_own = any(source != node and source.parent != node for source in node.sources())
    return Belief() if is_own else tokenizer(node.receiver, is_telling)


def holds_tokens(call: Call) -> bool:
    """Tell whether the text to encode is a list, which the Python tokenizers took for tokens or
    ids.
    """
    text = call.arg(0, "text")
    is_split = call.passes(None, "is_pretokenized", "is_split_into_words")
    if text is None or is_split:
        return False
    return bool(text.value.only(Container)) or (not text.value.known and _is_declared_list(text))


def _is_declared_list(text: Node) -> bool:
    """Tell whether it has come through a parameter that is annotated as a list."""
    parameters = (source for source in text.sources() if isinstance(source.ast, ast.arg))
    annotations = (a.text for parameter in parameters for a in parameter.children("annotation"))
    return any(re.match(r"(typing\.)?[Ll]ist\[(int|str)]", text) for text in annotations)
