from mlmigrate.api import Call, Match, Primitive, fix, report, rule
from mlmigrate_codemods.transformers.common.evidence import predates
from mlmigrate_codemods.transformers.common.tokenizers import (
    CLS_AND_SEP,
    encoding_tokenizer,
    holds_tokens,
)


@rule("transformers/encode-tokens", on=".encode()", changed="5.0", silent=True)
def encode_tokens(call: Call) -> Match | None:
    """Convert a list of tokens with `convert_tokens_to_ids`, since `encode` takes it for a batch.

     from transformers import BertTokenizer
     tok = BertTokenizer.from_pretrained('bert-base-cased')
     tokens = tok.tokenize('a sentence')
    -ids = tok.encode(tokens, add_special_tokens=False)
    +ids = tok.convert_tokens_to_ids(tokens)
    """
    belief = encoding_tokenizer(call)
    tokens, owner = call.arg(0, "text"), call.receiver
    if not (belief and tokens and owner and holds_tokens(call)):
        return None
    if not predates(call, belief.classes, "5.0") or any("Fast" in c.name for c in belief.classes):
        return None
    message = "`encode` takes a list for a batch of texts now."
    flag = call.arg(2, "add_special_tokens")
    adds = flag.value.constant if flag else not predates(call, belief.classes, "2.2")
    is_plain = len(call.args) + len(call.ast.keywords) == 1 + bool(flag)
    is_ids = any(fact.type is int for fact in tokens.items().of(Primitive))
    if is_plain and not is_ids and (adds is False or belief.families <= {"GPT2", "OpenAIGPT"}):
        template = "{tok}.convert_tokens_to_ids({tokens})"
    elif (
        is_plain
        and not is_ids
        and adds is True
        and belief.families <= CLS_AND_SEP
        and owner.is_pure
    ):
        template = "{tok}.convert_tokens_to_ids([{tok}.cls_token, *{tokens}, {tok}.sep_token])"
    else:
        return report(call, f"{message} Use `convert_tokens_to_ids`, and add any special tokens.")
    return fix(call, message, call.replace(template, tok=owner, tokens=tokens), safe=False)
