import ast

from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.torchvision.common.pipelines import inputs_of
from mlmigrate_codemods.torchvision.model import TRANSFORMS

_FUNCTION = f"{TRANSFORMS}.functional.normalize"
_MESSAGE = "Normalizing gives a copy now, and the result is not kept."


@rule(
    "torchvision/normalize-in-place",
    on=[f"{_FUNCTION}()", f"{TRANSFORMS}.Normalize()"],
    changed="0.2.2",
    silent=True,
)
def normalize_in_place(call: Call) -> Match | None:
    """Normalize in place where the result is thrown away, as before 0.2.2.

    Code that keeps the result is left alone, although its input used to change as well.

     from torchvision.transforms.functional import normalize
     image = torch.ones(1, 2, 2)
    -normalize(image, [0.5], [0.5])
    +normalize(image, [0.5], [0.5], inplace=True)
    """
    is_function = call.qualname == _FUNCTION
    sites = [call] if is_function else [image.parent for image in inputs_of(call)]
    site = next((site for site in sites if isinstance(site.parent.ast, ast.Expr)), None)
    if site is None or call.passes(3 if is_function else 2, "inplace"):
        return None
    evidence = f"it is thrown away at {site.where}"
    if call.unpacks:
        return report(call, f"{_MESSAGE} Pass `inplace=True`.", evidence)
    edit = call.add_argument("inplace", "True")
    return fix(call, _MESSAGE, edit, safe=is_function, evidence=evidence)
