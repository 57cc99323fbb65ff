from mlmigrate.api import Call, Match, method_called_on, report, rule

_BOUNDED = ("Bernoulli", "Beta", "Binomial", "Dirichlet", "Exponential", "Gamma", "LogNormal")
_NAMES = [*_BOUNDED, "Multinomial", "OneHotCategorical", "Poisson", "Uniform"]


@rule(
    "torch/validate-args",
    on=[f"torch.distributions.{name}()" for name in _NAMES],
    changed="1.8",
    silent=True,
    impact="crash",
    symptoms=["ValueError: Expected value argument to be within the support"],
)
def validate_args(call: Call) -> Match | None:
    """Report `log_prob` of outside data under a distribution with a bounded support.

    Values are checked now, so grey pixels under a Bernoulli raise. Whether yours do depends on
    the data.
    """
    if call.passes(None, "validate_args") or call.project.has_word("default_validate_args"):
        return None
    for scoring in filter(None, map(method_called_on, call.uses())):
        origins = [o for value in scoring.args[:1] for o in value.origins()]
        is_drawn = all(isinstance(o, Call) and "sample" in (o.method or "") for o in origins)
        if scoring.method == "log_prob" and not is_drawn:
            message = (
                "Values outside the support raise now. If any are, pass `validate_args=False`."
            )
            return report(call, message, f"data is scored at {scoring.where}")
    return None
