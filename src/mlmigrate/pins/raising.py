"""The changes that move a project's pins along with its code."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from packaging.version import Version

from mlmigrate.frozen import frozen
from mlmigrate.impacts import Impact
from mlmigrate.packs.installed import installed_packs
from mlmigrate.packs.pin_rules import locked, raise_pin, unsettled
from mlmigrate.packs.rules import Pack
from mlmigrate.pins import target_python, wording
from mlmigrate.pins.doubts import doubts_about
from mlmigrate.pins.libraries import Library
from mlmigrate.pins.needs import is_main, names_in_use
from mlmigrate.pins.rewriting import KEEP, Move, key_of, repinned
from mlmigrate.pins.usage import Usage, scripts_in
from mlmigrate.pins.whole_file import Listing, Place, Repinning
from mlmigrate.plans.findings import Change, Confidence, finding_at
from mlmigrate.project.requests import Request
from mlmigrate.ranges import Origin, Range, origin_of
from mlmigrate.rewrite.edits import NOTHING, PageEdit
from mlmigrate.source.discovery import Selection, display_path
from mlmigrate.source.paths import is_notebook
from mlmigrate.versions.declared.conda_files import layout_of
from mlmigrate.versions.declared.files import CELL, CONDA, Trust, kind_of
from mlmigrate.versions.declared.requirements import Purpose, Requirement
from mlmigrate.versions.declared.sources import Declaration
from mlmigrate.versions.scoping import Scope
from mlmigrate.versions.survey import Survey

_Moves = Mapping[Requirement, Move]


def moved_pins(
    survey: Survey,
    scopes: Sequence[Scope],
    changes: Sequence[Change],
    results: Mapping[str, bytes],
    selection: Selection,
    request: Request,
) -> Iterator[tuple[Declaration, Change]]:
    """Pins move only in a subproject that is migrated whole, and for the packs that run whole.

    `results` has the migrated code, by its paths.
    """
    for home, declarations in survey.declarations.items():
        if not any(home.is_relative_to(given) for given in selection.given):
            continue
        binding = [d for d in declarations if d.trust < Trust.BUILT and d.requirements]
        if not binding:
            continue
        project = _project(home, binding, survey, scopes, changes, results, request)
        if project.is_fine_as_pinned:
            continue
        is_partial = any(f.is_relative_to(home) and not kind_of(f) for f in selection.excluded)
        for declaration in binding:
            if declaration.document.location in selection.excluded:
                continue
            for change in project.changes_to(declaration, is_partial):
                if change.finding.rule in request.rules:
                    yield declaration, change


@frozen
class _Project:
    home: Path
    choice: target_python.Choice
    waiting: Sequence[Library]
    """These have changes that are still open, for which their pins are the evidence."""
    declared: Collection[str]
    imported: Collection[str]
    """The packages that the code imports, and that no pack has looked at."""
    is_written: Callable[[str], bool]
    """It tells whether the code holds a word already, as it may after an earlier stage."""

    @property
    def repinning(self) -> Repinning:
        return self.choice.repinning

    @property
    def libraries(self) -> Sequence[Library]:
        return self.repinning.libraries

    @property
    def is_fine_as_pinned(self) -> bool:
        """It says whether no code is edited, and the only pins that lag do so by a few months."""
        packaged = [library for library in self.libraries if not library.pack.is_language]
        lagging = [library for library in packaged if library.span.source < library.span.target]
        is_near = all(library.is_nearly_current for library in lagging)
        return bool(lagging) and is_near and not self.has_changes

    @property
    def has_changes(self) -> bool:
        return bool(self.waiting) or any(c.edits for lib in self.libraries for c in lib.changes)

    def changes_to(self, declaration: Declaration, is_partial: bool) -> Iterator[Change]:
        if declaration.trust is not Trust.PIN:
            yield from self._locked(declaration)
            return
        for library in self.waiting:
            for found in _outdated(declaration, library)[:1]:
                change = _reported(declaration, found, raise_pin.id, wording.needs([library.title]))
                yield change.left_to_user("it is evidence for changes that are still open")
        place = _place_of(declaration)
        moves = {
            found: move
            for found in declaration.requirements
            if (move := self.repinning.move_for(found, place))
        }
        raising = self._raising(declaration, moves)
        if raising and is_partial:
            yield raising.left_to_user("it is evidence for the excluded files")
        elif raising:
            yield raising
        if not is_partial and (raising or is_main(declaration, self.home)):
            yield from self._doubts(declaration, moves)

    def _locked(self, declaration: Declaration) -> Iterator[Change]:
        """One command renews a whole lock file, whereas a Dockerfile is edited line by line."""
        lagging = {
            library.title: found
            for library in (*self.libraries, *self.waiting)
            for found in _outdated(declaration, library)[:1]
        }
        if declaration.trust is not Trust.LOCK:
            for title, found in lagging.items():
                message = f"{wording.needs([title])} Raise it here too."
                yield _reported(declaration, found, locked.id, message)
        elif lagging:
            first = min(lagging.values(), key=lambda found: found.whole.start)
            if self.has_changes:
                message = f"{wording.needs(list(lagging))} Lock it again."
                yield _reported(declaration, first, locked.id, message)
            else:  # the code runs on what is locked as it always has
                message = wording.can_move_to(list(lagging))
                yield _reported(declaration, first, locked.id, message, "warning")

    def _raising(self, declaration: Declaration, moves: _Moves) -> Change | None:
        added = list(self._added(declaration.requirements))
        if not (moves or added):
            return None
        repinned_ones = wording.repinned(moves)
        unchecked = [found.name for found in repinned_ones if found.name in self.imported]
        names = [name for _, name in added]
        message = wording.message(declaration.requirements, moves, names, unchecked, self.choice)
        fixes = frozenset(c.finding for lib in self.libraries for c in lib.changes if c.edits)
        is_judged = any(r.is_source or wording.is_unused(r, moves, self.repinning) for r in moves)
        is_safe = not (unchecked or is_judged) and all(fix.confidence == "safe" for fix in fixes)
        confidence: Confidence = "safe" if is_safe else "likely"
        own = [found for found in repinned_ones if self.repinning.library_of(found)]
        first = [*own, *moves, *(found for found, _ in added)][0]
        path, position = declaration.document.path, declaration.position(first.whole.start)
        function = partial(
            repinned,
            kind=declaration.kind,
            moves={key_of(found): move for found, move in moves.items()},
            added=[(key_of(found), name) for found, name in added],
        )
        edit = PageEdit(path, 0, NOTHING, declaration.cell, function)
        finding = finding_at(path, position, raise_pin.id, confidence, message)
        return Change(finding, (edit,), requires=fixes)

    def _added(self, listed: Sequence[Requirement]) -> Iterator[tuple[Requirement, str]]:
        """The packages that fixes need, each with the library's requirement to go beside."""
        # A library that waits gets them too, unless they would clash with its old pin.
        unpinned = (w for w in self.waiting if not any(map(w.move_for, filter(w.owns, listed))))
        for library in (*self.libraries, *unpinned):
            is_anchor = self.repinning.library_of if library.pack.is_language else library.owns
            if own := next((r for r in listed if r.name != "python" and is_anchor(r)), None):
                yield from (
                    (own, name) for name in library.added_packages(self.declared, self.is_written)
                )

    def _doubts(self, declaration: Declaration, moves: _Moves) -> Iterator[Change]:
        staying = {
            found: move
            for found in filter(self.repinning.concerns, declaration.requirements)
            if not (move := moves.get(found, KEEP)).is_dropped
            if move.goes_to_pip or move.name in (None, found.name)
            if not any(library.owns(found) for library in self.waiting)
        }
        names_conda_forge = "conda-forge" in declaration.text
        for found, message, impact in doubts_about(staying, self.repinning, names_conda_forge):
            yield _reported(declaration, found, unsettled.id, message, impact)
        cause = next((found for found in self.choice.causes if found in staying), None)
        if cause and not any(found.name == "python" for found in wording.repinned(moves)):
            message = f"{wording.earlier_python(self.choice)} Use that one, or `migrate env`."
            yield _reported(declaration, cause, unsettled.id, message, "warning")


def _place_of(declaration: Declaration) -> Place:
    if declaration.kind is CELL:
        return Place.COMMAND
    is_conda_file = declaration.kind is CONDA and layout_of(declaration.text)
    return Place.CONDA_FILE if is_conda_file else Place.FILE


def _project(
    home: Path,
    declarations: Sequence[Declaration],
    survey: Survey,
    scopes: Sequence[Scope],
    changes: Sequence[Change],
    results: Mapping[str, bytes],
    request: Request,
) -> _Project:
    packs = installed_packs()
    below = [scope for scope in scopes if scope.root.is_relative_to(home)]
    subprojects = [project for project in survey.subprojects if project.root.is_relative_to(home)]
    in_use = {name for project in subprojects for name in project.estimates}
    paths = {display_path(file) for scope in below for file in scope.files}
    own = [change for change in changes if change.finding.path in paths]
    versions = {name: span for scope in below for name, span in scope.versions.items()}
    running = [
        Library.of(packs[name], versions, own, request.environment)
        for name, span in versions.items()
        if origin_of(span) is not Origin.CURRENT and _runs_whole(packs[name], request)
    ]
    waiting = [lib for lib in running if any(change.is_deferred for change in lib.changes)]
    libraries = [library for library in running if library not in waiting]
    libraries += _brought_in(libraries, declarations, versions, request)
    held = [packs[name] for name in sorted(in_use - {library.pack.name for library in libraries})]
    lists = [d.requirements for d in declarations if d.trust is Trust.PIN]
    listed = [found for requirements in lists for found in requirements]
    imported = {name for project in subprojects for name in names_in_use(survey, project)}
    modules = {name for project in subprojects for name in survey.imported_names(project)}
    files = [file for project in subprojects for file in project.files]
    foreign = {name for project in subprojects for name in survey.foreign_modules(project)}
    foreign -= {module for name in in_use for module in packs[name].import_names}
    usage = Usage(listed, imported, foreign, partial(_texts, home, survey, files, results))
    chosen = {found for d in declarations if is_main(d, home) for found in d.requirements}
    listing = Listing(
        lists,
        imported,
        {found for d in declarations for found in usage.bystanders(d.requirements)},
        lambda found: found in chosen and found.purpose is Purpose.RUN and usage.is_unused(found),
        usage.strange_modules,
        held,
        request.environment,
    )
    is_python_open = not request.environment and "python" not in request.targets
    return _Project(
        home,
        target_python.choose(listing, libraries, is_python_open),
        waiting,
        {found.name for declaration in declarations for found in declaration.requirements},
        imported - {name for library in libraries for name in library.pack.history.packages},
        partial(_is_written, survey, below, modules),
    )


def _brought_in(
    libraries: Sequence[Library],
    declarations: Sequence[Declaration],
    versions: Mapping[str, Range],
    request: Request,
) -> list[Library]:
    """Return the listed libraries that only the fixes import, whose code is for the target."""
    if not request.detects:
        return []
    packs, found = installed_packs(), []
    modules = {module for library in libraries for module in library.added_imports}
    declared = {each.name for declaration in declarations for each in declaration.requirements}
    for name, listing in packs.listings.items():
        if name in versions or modules.isdisjoint(listing.import_names):
            continue
        pack = packs[name]
        if not declared.isdisjoint(pack.history.packages) and _runs_whole(pack, request):
            target = request.targets.get(name) or Version(pack.releases[-1])
            ranges = {**versions, name: Range(target, target)}
            found.append(Library.of(pack, ranges, (), request.environment))
    return found


def _texts(
    home: Path, survey: Survey, files: Sequence[Path], results: Mapping[str, bytes]
) -> Iterator[str]:
    """A notebook counts as it was, since its result holds the cells' outputs too."""
    for file in files:
        if not kind_of(file):  # setup.py names all that it lists
            result = None if is_notebook(file) else results.get(display_path(file))
            yield survey.text_of(file) if result is None else result.decode(errors="replace")
    yield from scripts_in(home)


def _is_written(survey: Survey, scopes: Sequence[Scope], modules: set[str], word: str) -> bool:
    """A plain word, such as `evaluate`, counts only as the name of an imported module."""
    if word.isalpha() and word.islower():
        return word in modules
    return any(survey.has_word(scope.files, word) for scope in scopes)


def _runs_whole(pack: Pack, request: Request) -> bool:
    return all(rule.id in request.rules for rule in pack.rules)


def _outdated(declaration: Declaration, library: Library) -> list[Requirement]:
    return list(filter(library.move_for, filter(library.owns, declaration.in_force)))


def _reported(
    declaration: Declaration, found: Requirement, rule: str, message: str, impact: Impact = "crash"
) -> Change:
    position = declaration.position(found.whole.start)
    path = declaration.document.path
    return Change(finding_at(path, position, rule, "manual", message, impact=impact))
