"""The packs that this run may use. Each is loaded when it is first asked for."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path

from mlmigrate.errors import UsageError
from mlmigrate.packs import pin_rules, run_rules, syntax_rules
from mlmigrate.packs.environment import manual
from mlmigrate.packs.listing import Listing, folder_of, listed_tables, pack_entries
from mlmigrate.packs.loading import load_entry, load_named, load_package
from mlmigrate.packs.rules import Pack, Rule

ENGINE_RULES = (*syntax_rules.RULES, *pin_rules.RULES, *run_rules.RULES, *manual.RULES)


class InstalledPacks(Mapping[str, Pack]):
    """Iterating over the values loads every pack, so prefer `listings` and `imported_by`."""

    def __init__(self) -> None:
        self.listings: dict[str, Listing] = dict(listed_tables())
        self.loaded: dict[str, Pack] = {}
        self.named_paths: list[Path] = []
        """The files that `--pack` has named, which a worker has to load too."""
        self._other_files: list[Path] = []
        for entry in pack_entries():
            if entry.attr:  # a Pack written in Python tells its flags only once it is loaded
                packs, files = load_entry(entry)
                self._other_files += files
                self.add(*packs)

    def __getitem__(self, name: str) -> Pack:
        if name not in self.loaded:
            self.loaded[name] = load_package(self.listings[name].package)
        return self.loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self.listings

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.listings))

    def __len__(self) -> int:
        return len(self.listings)

    def imported_by(self, libraries: Collection[str]) -> list[Pack]:
        """The packs that concern code which imports these top-level names."""
        return [
            self[name]
            for name, listing in sorted(self.listings.items())
            if listing.is_language or not listing.import_names.isdisjoint(libraries)
        ]

    def add(self, pack: Pack) -> None:
        self.listings[pack.name] = Listing(pack.name, pack.modules, pack.options, pack.is_language)
        self.loaded[pack.name] = pack

    def add_from(self, path: Path) -> list[Pack]:
        """Install, for this run, the packs that a file or folder defines."""
        found, files = load_named(path)
        packs = [pack for pack in found if pack.name not in self or self[pack.name] is not pack]
        if not packs:
            raise UsageError(f"{path} defines no Pack")
        for pack in packs:
            taken = self.listings.get(pack.name)
            # A team's own pack keeps working when migrate gains one for the same library.
            if taken and (taken.is_reserved or not taken.is_bundled):
                raise UsageError(f"{path}: there is a pack called {pack.name} already")
            self.add(pack)
        self.named_paths.append(path.resolve())
        self._other_files += [file.resolve() for file in files]
        return packs

    def files(self) -> list[Path]:
        """The files and folders that all the packs are made of."""
        tops = {listing.package.partition(".")[0] for listing in self.listings.values()} - {""}
        return sorted({*map(folder_of, tops), *self._other_files})


@cache
def installed_packs() -> InstalledPacks:
    return InstalledPacks()


def library_names() -> frozenset[str]:
    listings = installed_packs().listings.values()
    return frozenset(name for listing in listings for name in listing.import_names)


def unmistakable_names() -> frozenset[str]:
    """A project's module with one of these names is taken to be about the library, as a
    `backends/torch.py` is. With any other, such as `datasets`, it is the one that gets imported.
    """
    listings = installed_packs().listings.values()
    chosen = (listing for listing in listings if listing.is_reserved or not listing.is_bundled)
    return frozenset(name for listing in chosen for name in listing.import_names)


def pack_of(rule: Rule) -> Pack | None:
    return next((pack for pack in installed_packs().loaded.values() if rule in pack.rules), None)


def find_rule(id: str) -> Rule | None:
    """A user's own pass has no rule."""
    return next((rule for rule in rules_by_likelihood(id) if rule.id == id), None)


def rules_by_likelihood(pattern: str) -> Iterator[Rule]:
    """Every rule, in the order that loads the fewest packs before the wanted one comes."""
    packs, prefix = installed_packs(), pattern.partition("/")[0]
    yield from ENGINE_RULES
    for name in sorted(packs, key=lambda name: (name != prefix, name not in packs.loaded)):
        yield from packs[name].rules


def all_rules() -> list[Rule]:
    """A rule that is part Python and part rows appears once, as the part that has its manual."""
    rules: dict[str, Rule] = {rule.id: rule for rule in ENGINE_RULES}
    for pack in installed_packs().values():
        for rule in pack.rules:
            rules.setdefault(rule.id, rule)
    return list(rules.values())
