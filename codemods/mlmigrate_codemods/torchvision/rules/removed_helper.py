from mlmigrate.api import Call, Match, fix, rule

_BODIES = {
    "torchvision.datasets.utils.makedir_exist_ok": "os.makedirs({x}, exist_ok=True)",
    "torchvision.transforms.functional._is_tensor_image": "torch.is_tensor({x}) and {x}.dim() == 3",
}


@rule(
    "torchvision/removed-helper",
    on=[f"{name}()" for name in _BODIES],
    changed="0.6",
    errors=[
        "ImportError: cannot import name 'makedir_exist_ok' from 'torchvision.datasets.utils'",
        "AttributeError: module 'torchvision.transforms.functional' has no attribute "
        "'_is_tensor_image'",
    ],
)
def removed_helper(call: Call) -> Match | None:
    """Write out what `makedir_exist_ok` and `_is_tensor_image` did.

    Both were one-line helpers that projects borrowed, and both went in 0.6.

    -from torchvision.datasets.utils import makedir_exist_ok
    -makedir_exist_ok('raw')
    +import os
    +os.makedirs('raw', exist_ok=True)
    """
    body, argument = _BODIES[call.qualname or ""], call.arg(0, "dirpath", "img")
    if argument is None or (body.count("{x}") > 1 and not argument.is_pure):
        return None  # `torchvision/removed` reports it
    return fix(call, f"`{call.qualname}` is gone.", call.replace(body, x=argument), safe=True)
