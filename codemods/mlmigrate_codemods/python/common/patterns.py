"""Edit a regular expression where it is written."""

from mlmigrate.api import Match, Node, fix, report


def replace_pattern(argument: Node, new: str, message: str) -> Match:
    literal = argument.definition
    if not isinstance(literal.literal, str):
        return report(argument, f"{message} Write {new!r}.")
    can_be_raw = "\\" in new and "'" not in new and new.isprintable()
    edit = literal.replace("{new}", new=f"r'{new}'" if can_be_raw else repr(new))
    return fix(argument, message, edit, safe=False)
