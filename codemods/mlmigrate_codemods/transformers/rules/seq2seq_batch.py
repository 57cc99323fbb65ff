from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.transformers.common.evidence import predates
from mlmigrate_codemods.transformers.common.tokenizers import Belief, tokenizer

_KEPT = {"src_texts", "tgt_texts", "max_length", "padding", "truncation", "return_tensors"}


@rule(
    "transformers/seq2seq-batch",
    on=".prepare_seq2seq_batch()",
    changed="5.0",
    errors=["AttributeError: ...Tokenizer... has no attribute prepare_seq2seq_batch"],
)
def seq2seq_batch(call: Call) -> Match | None:
    """Call the tokenizer for `prepare_seq2seq_batch`, with the padding and truncation it had.

     from transformers import AutoTokenizer
     tok = AutoTokenizer.from_pretrained('t5-small')
    -batch = tok.prepare_seq2seq_batch(['a'], ['b'])
    +batch = tok(['a'], text_target=['b'], padding='longest', truncation=True)
    """
    belief = Belief() if call.callees else tokenizer(call.receiver, is_telling=True)
    if not (belief and call.receiver):
        return None
    message = "`prepare_seq2seq_batch` is gone."
    if call.unpacks or len(call.args) > 2 or set(call.keywords) - _KEPT:
        advice = "Call the tokenizer for the texts, and again with `text_target` for the labels."
        return report(call, f"{message} {advice}")
    edits = [call.function.replace("{tok}", tok=call.receiver)]
    if source := call.keywords.get("src_texts"):
        edits.append(call.set_keyword(source, "text"))
    if target := call.arg(1, "tgt_texts"):
        edits.append(call.set_keyword(target, "text_target"))
    defaults = {"padding": "'longest'", "truncation": "True"}
    if predates(call, belief.classes, "3.5"):
        defaults["return_tensors"] = "'pt'"
    edits += [call.add_argument(k, old) for k, old in defaults.items() if k not in call.keywords]
    return fix(call, message, *edits, safe=False)
