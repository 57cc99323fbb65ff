import ast

from mlmigrate.api import Call, Match, report, rule
from mlmigrate_codemods.transformers.common.evidence import building_calls, built_classes


@rule(
    "transformers/relative-positions",
    on=ast.Call,
    only_at=building_calls,
    changed="5.0",
    impact="numbers",
)
def relative_positions(call: Call) -> Match | None:
    """Report BERT's `position_embedding_type="relative_key"`, which is accepted and ignored."""
    kind = call.keywords.get("position_embedding_type")
    if kind is None or not str(kind.value.constant).startswith("relative"):
        return None
    if not any(cls.family in ("Bert", "Roberta", "Electra") for cls in built_classes(call)):
        return None
    return report(call, "Relative position embeddings are gone from this model. Pin 4.x.")
