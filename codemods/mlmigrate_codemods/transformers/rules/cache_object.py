import ast

from mlmigrate.api import Call, Container, Match, report, rule
from mlmigrate_codemods.transformers.common.evidence import called_models, index_on, model_calls
from mlmigrate_codemods.transformers.common.inputs import argument

_KEYWORDS = ("past", "past_key_values", "cache")


@rule(
    "transformers/cache-object",
    on=ast.Call,
    only_at=model_calls,
    changed="5.0",
    silent=True,
    impact="crash",
    errors=["TypeError: 'DynamicCache' object is not subscriptable"],
)
def cache_object(call: Call) -> Match | None:
    """Report a cache of past keys and values that is indexed, rebuilt or used twice.

    It was a tuple. It is an object now, and the model adds to it in place.
    """
    past = argument(call, *_KEYWORDS) if called_models(call) else None
    if past is None or past.value.constant is None:
        return None
    message = "The past keys and values are a `DynamicCache` now, which the model changes in place."
    origins = [origin for origin in past.origins() if origin.value.constant is not None]
    for use in (use for origin in origins for use in origin.uses()):
        is_taken_apart = index_on(use) or use.ast is getattr(use.parent.ast, "iter", None)
        if is_taken_apart or use.value.only(Container):
            advice = "Use its `layers`, `crop` and `reorder_cache`."
            return report(call, f"{message} {advice}", f"it is used as a tuple at {use.where}")
    loop = next((n for n in call.ancestors if isinstance(n.ast, ast.For | ast.While)), None)
    is_local = bool(origins) and all(origin.scope == call.scope for origin in origins)
    if loop and is_local and not any(loop in origin.ancestors for origin in origins):
        is_made_here = not any(isinstance(origin.ast, ast.arg) for origin in origins)
        advice = "Pass a `copy.deepcopy` of it to each continuation."
        return report(call, f"{message} {advice}") if is_made_here else None
    return None
