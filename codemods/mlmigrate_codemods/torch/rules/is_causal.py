from mlmigrate.api import Call, Function, Match, fix, report, rule

_FLAGS = {
    "torch.nn.TransformerEncoder": ["is_causal"],
    "torch.nn.TransformerDecoder": ["tgt_is_causal", "memory_is_causal"],
}


@rule(
    "torch/is-causal",
    on=[f"{name}()" for name in _FLAGS],
    changed="2.0",
    errors=["TypeError: forward() got an unexpected keyword argument 'is_causal'"],
)
def is_causal(call: Call) -> Match | None:
    """Let a layer of your own take the `is_causal` hints that torch's Transformer stacks pass.

     class Layer(nn.TransformerEncoderLayer):
    -    def forward(self, src, src_mask=None, src_key_padding_mask=None):
    +    def forward(self, src, src_mask=None, src_key_padding_mask=None, is_causal=False):
             return src
     encoder = nn.TransformerEncoder(Layer(4, 1), 2)
    """
    layer, flags = call.arg(0, "encoder_layer", "decoder_layer"), _FLAGS[call.qualname or ""]
    forwards = [n for n in (layer.members("forward") if layer else ()) if isinstance(n, Function)]
    edits = []
    for forward in forwards:
        taken = {arg.arg for arg in (*forward.ast.args.args, *forward.ast.args.kwonlyargs)}
        if (
            missing := [flag for flag in flags if flag not in taken]
        ) and not forward.ast.args.kwarg:
            edits.append(forward.add_parameters([f"{flag}=False" for flag in missing]))
    if layer is None or not edits:
        return None
    message = f"The stack passes `{flags[0]}` to its layers now."
    if not layer.members("self_attn") and not any("Layer" in b for b in layer.library_bases):
        return report(call, f"{message} It also reads their `self_attn`; loop over them yourself.")
    return fix(call, message, *edits, safe=False, evidence=f"the layer is at {forwards[0].where}")
