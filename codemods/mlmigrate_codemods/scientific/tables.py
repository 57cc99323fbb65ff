"""Short ways to write the packs' tables."""


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def minors(major: int, first: int, last: int) -> list[str]:
    return [f"{major}.{minor}" for minor in range(first, last + 1)]


def under(module: str, names: str) -> list[str]:
    return [f"{module}.{name}" for name in names.split()]


def moved(old: str, new: str, names: str) -> dict[str, str]:
    """Rows for names that went from one module to another. `a:b` was also renamed."""
    pairs = (name.partition(":") for name in names.split())
    return {f"{old}.{before}": f"{new}.{after or before}" for before, _, after in pairs}
