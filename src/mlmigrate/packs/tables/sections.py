"""Checked access to one section of a table, so that every mistake is refused by name."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NoReturn

from mlmigrate.errors import UsageError, suggestion
from mlmigrate.packs.binding.constants import ANY_VALUE, TYPES, is_class_code
from mlmigrate.packs.listing import expand_names


class Section:
    def __init__(self, values: object, where: str, keys: Collection[str] | None = None) -> None:
        """`keys` are those that the section may have, unless they are its author's to choose."""
        self.where = where
        if not isinstance(values, dict):
            self.refuse("expected a table")
        self._values: Mapping[str, Any] = values
        if keys is not None:
            self.allow(keys)

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def refuse(self, cause: str) -> NoReturn:
        raise UsageError(f"{self.where}: {cause}")

    def allow(self, keys: Collection[str]) -> None:
        for key in self._values:
            if key not in keys:
                hint = suggestion(key, list(keys)) or f"; the keys are {', '.join(keys)}"
                self.refuse(f"there is no key {key}{hint}")

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self._values:
                self.refuse(f"the key {key} is missing")

    def is_table(self, key: str) -> bool:
        return isinstance(self._values.get(key), dict)

    def raw(self, key: str) -> object:
        return self._values.get(key)

    def flag(self, key: str) -> bool:
        value = self._values.get(key, False)
        if not isinstance(value, bool):
            self.refuse(f"{key} must be true or false")
        return value

    def text(self, key: str, default: str = "") -> str:
        value = self._values.get(key, default)
        if isinstance(value, dict):
            self.refuse(f"{key} must be a string; a name with dots needs quotes to be a key")
        if not isinstance(value, str):
            self.refuse(f"{key} must be a string in quotes")
        return value

    def sentence(self, key: str) -> str:
        """The text on one line, however the table wraps it."""
        return " ".join(self.text(key).split())

    def texts(self, key: str) -> list[str]:
        value = self._values.get(key, [])
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            self.refuse(f"{key} must be a string or a list of strings")
        return items

    def names(self, key: str) -> list[str]:
        return expand_names(self.texts(key))

    def codes(self, key: str) -> list[str]:
        """Pieces of Python. TOML's own numbers and booleans stand for themselves."""
        value = self._values[key]
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str | int | float) for item in items):
            self.refuse(f"{key} must be Python code in quotes")
        return [self.checked_code(str(item), key) for item in items]

    def code(self, key: str) -> str:
        if len(codes := self.codes(key)) != 1:
            self.refuse(f"{key} must be one piece of Python code")
        return codes[0]

    def checked_code(self, code: str, key: str) -> str:
        try:
            if code not in ("", ANY_VALUE, *TYPES) and not is_class_code(code):
                ast.parse(re.sub(r"\{(\w+)\}", r"\1", code), mode="eval")
        except (SyntaxError, ValueError):
            self.refuse(f"{key} holds {code!r}, which is no Python expression")
        return code

    def section(self, key: str, keys: Collection[str] | None = None) -> "Section":
        return Section(self._values.get(key, {}), f"{self.where}: {key}", keys)

    def rows(self, key: str) -> list["Section"]:
        value = self._values.get(key, [])
        if not isinstance(value, list):
            self.refuse(f"write each {key} as [[{key}]]")
        return [Section(row, f"{self.where}: {key} {n}") for n, row in enumerate(value, 1)]

    def mapping(self, key: str) -> dict[str, str]:
        """A table of strings, each of whose keys may stand for several names."""
        inner = self.section(key)
        return {name: inner.sentence(many) for many in inner for name in expand_names(many)}

    def grouped(self, key: str) -> dict[str, str]:
        """A table that lists names under each key, turned into the key of each name."""
        inner = self.section(key)
        return {name: group for group in inner for name in inner.names(group)}
