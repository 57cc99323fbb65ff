"""A function's parameters, as far as a row or a rule needs to know them."""

from collections.abc import Mapping
from dataclasses import field
from functools import cache

from mlmigrate.frozen import frozen


@frozen
class Parameters:
    positional: tuple[str, ...] = ()
    """A name that is not among these can only be passed by keyword."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    """Each is code."""
    are_known: bool = True

    def position(self, name: str) -> int | None:
        return self.positional.index(name) if name in self.positional else None


UNDECLARED = Parameters(are_known=False)
UNNAMED = "_"


@cache
def parse_parameters(text: str) -> Parameters:
    """The text is as in `a axis=0 * keepdims=False`, where `_` stands for any parameter."""
    positional, defaults, is_past_star = [], {}, False
    for word in text.split():
        name, _, default = word.partition("=")
        if name.startswith("*"):
            is_past_star = True
        elif not name.isidentifier():
            raise ValueError(f"{word} is no parameter")
        elif not is_past_star:
            positional.append(name)
        if default:
            defaults[name] = default
    return Parameters(tuple(positional), defaults)
