"""The examples of a docstring as a program of their own, and that program back as examples."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlmigrate.errors import SourceError
from mlmigrate.frozen import frozen
from mlmigrate.source.parsing import is_older, parses

_BORDER = "# migrate-example\n"
_EXAMPLE = re.compile(r"^( *)>>> .*\n(?:\1\.\.\.(?: .*)?\r?\n)*", re.M)
_PROMPT = len(">>> ")


class Example(NamedTuple):
    start: int
    end: int
    """These are offsets into the docstring's text."""
    indent: str
    code: str


@frozen
class Doctest:
    text: str
    """This is the docstring as the file spells it."""
    line: int
    examples: tuple[Example, ...]
    imports: tuple[str, ...]
    """The examples rely on these imports of their file."""

    @property
    def program(self) -> str:
        pieces = ["".join(f"{line}\n" for line in self.imports), *(e.code for e in self.examples)]
        return _BORDER.join(pieces)

    def place_of(self, line: int, column: int) -> tuple[int, int] | None:
        """Return where a place of the program is in the file, unless it is among the imports."""
        line -= len(self.imports)
        for example in self.examples:
            line -= 1  # its border
            if 0 < line <= example.code.count("\n"):
                first = self.line + self.text.count("\n", 0, example.start)
                return first + line - 1, len(example.indent) + _PROMPT + column
            line -= example.code.count("\n")
        return None

    def with_program(self, program: str) -> str:
        """Return the docstring for an edited program. It raises SourceError if there is none."""
        head, *codes = program.split(_BORDER)
        if len(codes) != len(self.examples):
            raise SourceError("the edit would reach across examples")
        if codes == [example.code for example in self.examples]:
            return self.text
        codes[0] = self._new_imports(head) + codes[0]
        text = self.text
        for example, code in reversed(list(zip(self.examples, codes, strict=True))):
            if code != example.code:
                text = text[: example.start] + self._prompted(code, example) + text[example.end :]
        if any(text.count(mark) > self.text.count(mark) for mark in ('"""', "'''", "\\")):
            raise SourceError("the fix cannot be written inside a docstring")
        return text

    def _new_imports(self, head: str) -> str:
        statements = ast.parse(head).body
        if not all(isinstance(line, ast.Import | ast.ImportFrom) for line in statements):
            raise SourceError("the fix needs a definition, which has no place in a docstring")
        lines = (ast.unparse(statement) for statement in statements)
        return "".join(f"{line}\n" for line in lines if line not in self.imports)

    def _prompted(self, code: str, example: Example) -> str:
        newline = "\r\n" if "\r\n" in self.text else "\n"
        starts = {_first_line(statement) for statement in ast.parse(code).body}
        return "".join(
            f"{example.indent}{'>>>' if number in starts else '...'} {line}{newline}"
            for number, line in enumerate(code.splitlines(), 1)
            if line.strip()
        )


def doctests_in(
    text: str, module: ast.Module, spans: Sequence[tuple[int, int]], may_be_python2: bool
) -> Iterator[Doctest]:
    """Yield a doctest for each of these docstrings that has examples."""
    for start, end in spans:
        docstring = text[start:end]
        is_raw = docstring.lower().lstrip("u").startswith("r")
        found = map(_example, _EXAMPLE.finditer(docstring))
        legible = (example for example in found if is_raw or "\\" not in example.code)
        examples = tuple(
            e for e in legible if parses(e.code) or (may_be_python2 and is_older(e.code))
        )
        if examples:
            words = {word for example in examples for word in re.findall(r"\w+", example.code)}
            line = text.count("\n", 0, start) + 1
            yield Doctest(docstring, line, examples, tuple(_imports_for(words, module)))


def _example(found: re.Match[str]) -> Example:
    indent = found[1]
    lines = (line[len(indent) + _PROMPT :] for line in found[0].splitlines())
    return Example(found.start(), found.end(), indent, "".join(f"{line}\n" for line in lines))


def _imports_for(words: set[str], module: ast.Module) -> Iterator[str]:
    """Yield one import for each of the file's imported names that is among these words."""
    for statement in module.body:
        match statement:
            case ast.Import(aliases):
                yield from (f"import {ast.unparse(a)}" for a in aliases if _is_used(a, words))
            case ast.ImportFrom(source, aliases, 0):
                used = (a for a in aliases if _is_used(a, words) or source == "__future__")
                yield from (f"from {source} import {ast.unparse(alias)}" for alias in used)


def _is_used(alias: ast.alias, words: set[str]) -> bool:
    return alias.name == "*" or (alias.asname or alias.name.partition(".")[0]) in words


def _first_line(statement: ast.stmt) -> int:
    return min(part.lineno for part in (statement, *getattr(statement, "decorator_list", ())))
