import ast
import re

from mlmigrate.api import Match, Node, fix, report, rule
from mlmigrate_codemods.transformers.common.evidence import versions
from mlmigrate_codemods.transformers.common.releases import PACKAGES
from mlmigrate_codemods.transformers.common.tables import REMOVED, lost_part

_NO_TENSORFLOW = "TensorFlow and Flax support ended with 4.x. Pin that, or port the model to torch."
_ADVICE = {
    r"model_parallel_utils|get_device_map|assert_device_map": (
        "It served `parallelize`. Remove that, and give `from_pretrained` a `device_map`."
    ),
    r"find_pruneable_heads_and_indices": (
        "Only head pruning used it. Remove `prune_heads`, or copy this from 4.50 if you prune."
    ),
    r"DataCollatorForWholeWordMask": (
        "Use `DataCollatorForLanguageModeling(whole_word_mask=True)`, which needs `offset_mapping`."
    ),
    r"(TF|Flax)[A-Z]\w+|\w+_(tf|flax)_\w+|create_optimizer|AdamWeightDecay": _NO_TENSORFLOW,
    r"cached_path|get_from_cache|http_get|url_to_filename|hf_bucket_url": (
        "Use `huggingface_hub.hf_hub_download` for the Hub, and `torch.hub` for other URLs."
    ),
    r"\w+_ARCHIVE_(MAP|LIST)": "Any name on the Hub will do. Drop the check, or list them.",
    r"OpenAIAdam": "It was close to `torch.optim.AdamW` with a linear schedule.",
    r"Block|Attention|MLP": "GPT-2's are `GPT2Block` and so on, with other constructors.",
    r"\w*TextDataset\w*|Glue\w+|glue_\w+|Squad\w+|squad_\w+|xnli_\w+": (
        "Load the data with the `datasets` package, copy this from transformers 4.57, or stay on "
        "that release by ending the range there."
    ),
    r"(Hybrid|Sink|SlidingWindow|Offloaded)Cache": "Use `DynamicCache` or `StaticCache`.",
    r"SequenceSummary": "Each family has its own copy now, such as `XLNetSequenceSummary`.",
    r"SequentialDistributedSampler": (
        "Use torch's `DistributedSampler(shuffle=False)`, which interleaves the items of the ranks."
    ),
    r"TransfoXL\w+": "The model was retired. Copy `models/deprecated/transfo_xl` from 4.57.",
    r"BloomTokenizerFast": "Use `AutoTokenizer`.",
    r"MMBT\w+": "The model was retired. Copy `models/deprecated/mmbt` from transformers 4.57.",
    r"AutoModelWithLMHead": (
        "Use `AutoModelForCausalLM`, `AutoModelForMaskedLM` or `AutoModelForSeq2SeqLM`."
    ),
    r"processors|metrics": "Use `datasets` and `evaluate`, or copy it from transformers 4.57.",
    r"is_torch_tpu_available": "Use `is_torch_xla_available`.",
    r"torch_required": "It only checked that torch is installed, so drop it.",
    r"\w+_DOCSTRING": "It only filled a docstring, so drop its decorator.",
}


@rule(
    "transformers/removed",
    on=[ast.alias, *(f"{package}.*" for package in PACKAGES)],
    changed="1.0",
    errors=["ImportError: cannot import name 'TFBertModel' from 'transformers'"],
    last_resort=True,
)
def removed(node: Node) -> Match | None:
    """Report a name that the library has lost, and remove an unused import of one.

    The table is generated from the library's releases. It covers the top level, the shared
    modules, and the modules of the commoner model families.
    """
    name = lost_part(node.import_path or "", versions(node).target)
    match = REMOVED.match(node) if name else None
    if name is None or match is None:
        return None
    if match.edits:
        reason = match.message.partition(" is gone")[2]
        return fix(node, f"`{name}` is gone{reason}", *match.edits, safe=match.is_safe)
    word = name.rpartition(".")[2]
    known = (advice for pattern, advice in _ADVICE.items() if re.fullmatch(pattern, word))
    is_about_it = match.message.startswith(f"`{name}`")  # and not about its module
    row = REMOVED.find(name, versions(node)) if is_about_it else None
    unknown = "migrate knows no successor. Copy it from the release that the code was written for."
    advice = next(known, REMOVED.advice_for(name, row) if row else unknown)
    return report(node, f"`{name}` is gone. {advice}", match.evidence if is_about_it else "")
