import ast
import re

from mlmigrate.api import Call, Match, attribute_on, fix, rule
from mlmigrate_codemods.transformers.common.checkpoints import checkpoint_of, family_of, sole_family
from mlmigrate_codemods.transformers.common.evidence import building_calls, built_classes

_LARGE = re.compile(
    r"(AutoModel|Llama|OPT|Bloom|GPTJ|GPTNeoX|Mistral|Mixtral|Falcon|Qwen\w*|Gemma\w*|Phi\w*)"
    r"ForCausalLM"
)
_DECIDING = ("dtype", "torch_dtype", "quantization_config", "load_in_8bit", "load_in_4bit")


@rule("transformers/dtype", on=ast.Call, only_at=building_calls, changed="5.0", silent=True)
def dtype(call: Call) -> Match | None:
    """Load a large language model in float32, as was the default.

    A checkpoint now keeps the precision that it was saved in. BERT, GPT-2 and their generation
    were saved in float32, and are left alone.

         from transformers import AutoModelForCausalLM
        -model = AutoModelForCausalLM.from_pretrained('facebook/opt-125m')
        +model = AutoModelForCausalLM.from_pretrained('facebook/opt-125m', dtype=torch.float32)
    """
    classes = built_classes(call) if checkpoint_of(call) else []
    if not classes or not all(_LARGE.fullmatch(cls.name) for cls in classes):
        return None
    if call.unpacks or call.passes(None, *_DECIDING) or attribute_on(call) in ("half", "float"):
        return None
    if classes[0].family == "Auto" and (family_of(call) or sole_family(call)):
        return None
    message = "A checkpoint that was saved in half precision now loads in it, not in float32."
    return fix(call, message, call.add_argument("dtype", "torch.float32"), safe=False)
