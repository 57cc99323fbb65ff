"""A callable's parameters, to and from the text between the brackets of its `def`."""

import ast
import textwrap
from collections.abc import Mapping
from functools import cache

from mlmigrate.frozen import frozen

_WIDEST = 240


@frozen
class Shape:
    """All that binding needs to know of a call."""

    positional: int
    keywords: frozenset[str]
    may_pass_more: bool = False


@frozen
class Signature:
    positional: tuple[str, ...]
    keyword_only: tuple[str, ...]
    defaults: Mapping[str, str]
    """It is kept as text. `...` stands for one that is unknown."""
    positional_only: int = 0
    """How many of the first parameters cannot be named."""
    takes_more_positional: bool = False
    takes_more_keywords: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return self.positional + self.keyword_only

    @property
    def keywords(self) -> tuple[str, ...]:
        """The parameters that a call may name."""
        return self.names[self.positional_only :]

    @property
    def required(self) -> list[str]:
        return [name for name in self.names if name not in self.defaults]

    def takes(self, keyword: str) -> bool:
        return self.takes_more_keywords or keyword in self.keywords

    def objection(self, call: Shape) -> str | None:
        """Why the call raises a `TypeError`, if it does."""
        by_position = self.positional[: call.positional]
        if unknown := sorted(name for name in call.keywords if not self.takes(name)):
            return f"It takes no keyword `{unknown[0]}`."
        if call.positional > len(self.positional) and not self.takes_more_positional:
            return f"It takes at most {len(self.positional)} by position."
        if twice := sorted(call.keywords.intersection(by_position[self.positional_only :])):
            return f"It is given `{twice[0]}` twice."
        missing = [name for name in self.required if name not in (*by_position, *call.keywords)]
        return f"It needs `{missing[0]}`." if missing and not call.may_pass_more else None

    def shown(self, name: str) -> str:
        """It as code in a message, cut short if it is very long."""
        return f"`{name}({textwrap.shorten(str(self), _WIDEST, placeholder=' ...')})`"

    def __str__(self) -> str:
        words = [f"{n}={self.defaults[n]}" if n in self.defaults else n for n in self.names]
        if self.takes_more_positional or self.keyword_only:
            words.insert(len(self.positional), "*args" if self.takes_more_positional else "*")
        if self.positional_only:
            words.insert(self.positional_only, "/")
        if self.takes_more_keywords:
            words.append("**kwargs")
        return ", ".join(words)


@cache
def parse_signature(text: str, skip_first: bool = False) -> Signature:
    """`skip_first` leaves out a method's `self`."""
    function = ast.parse(f"lambda {text}: 0", mode="eval").body
    assert isinstance(function, ast.Lambda)
    arguments = function.args
    positional = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]
    keyword_only = [argument.arg for argument in arguments.kwonlyargs]
    defaults = [
        *zip(reversed(positional), reversed(arguments.defaults), strict=False),
        *zip(keyword_only, arguments.kw_defaults, strict=True),
    ]
    skipped = 1 if skip_first else 0
    return Signature(
        positional=tuple(positional[skipped:]),
        keyword_only=tuple(keyword_only),
        defaults={name: ast.unparse(value) for name, value in defaults if value},
        positional_only=max(len(arguments.posonlyargs) - skipped, 0),
        takes_more_positional=arguments.vararg is not None,
        takes_more_keywords=arguments.kwarg is not None,
    )
