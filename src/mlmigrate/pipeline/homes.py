"""Choose the module in which a helper stands once for all the files that need it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mlmigrate.pipeline.reach import Reach
from mlmigrate.plans.findings import Change
from mlmigrate.plans.sharing import SharedHelper, Sharing
from mlmigrate.project.reading import Sources
from mlmigrate.rewrite.edits import Code, Edit, Helper
from mlmigrate.rewrite.helper_modules import (
    SUFFIX,
    HelperModule,
    free_names,
    read_module,
    source_of,
)
from mlmigrate.source.document import Document


class _Need(NamedTuple):
    """Files whose needs are equal can share."""

    library: str
    name: str
    definitions: tuple[tuple[str, Code], ...]


def helpers_of(changes: Sequence[Change]) -> Iterator[tuple[Change, Edit, Helper]]:
    return ((c, edit, helper) for c in changes for edit in c.edits for helper in edit.code.helpers)


def shared_helpers(
    changes: Sequence[Change],
    editable: Mapping[str, Document],
    sources: Sources,
    roots: Collection[Path],
) -> dict[str, Sharing]:
    """Return what each file imports. The changes are all the project's, so that stages agree."""
    needs: dict[_Need, list[tuple[str, Helper]]] = defaultdict(list)
    for change, edit, helper in helpers_of(changes):
        if definitions := _definitions(helper, edit.code.helpers):
            library = change.finding.rule.partition("/")[0]
            needs[_Need(library, helper.usual_name, definitions)].append((edit.path, helper))
    homes = _Homes(changes, editable, sources, roots)
    sharing: dict[str, dict[Helper, SharedHelper]] = defaultdict(dict)
    for need in sorted(needs, key=repr):
        found = homes.place(need, {path for path, _ in needs[need]})
        for path, helper in needs[need]:
            if path in found:
                sharing[path][helper] = found[path]
    return dict(sharing)


def _definitions(helper: Helper, others: Sequence[Helper]) -> tuple[tuple[str, Code], ...]:
    """The result is empty if it calls something that only its own file has."""
    found = {helper.usual_name: helper.alone}
    known = {other.name: other.alone for other in others if other.name == other.usual_name}
    while missing := set().union(*map(free_names, found.values())) - found.keys():
        if not missing <= known.keys():
            return ()
        found |= {name: known[name] for name in missing}
    return tuple(sorted(found.items()))


class _Homes:
    def __init__(
        self,
        changes: Sequence[Change],
        editable: Mapping[str, Document],
        sources: Sources,
        roots: Collection[Path],
    ) -> None:
        self._changes = changes
        self._editable = editable
        self._documents = sources.documents
        self._reach = Reach(sources, roots)
        self._folders = {folder for d in editable.values() for folder in d.location.parents}
        self._reach_of = cache(self._within_reach)
        self._planned: dict[Path, dict[str, str]] = defaultdict(dict)

    def place(self, need: _Need, paths: set[str]) -> dict[str, SharedHelper]:
        """A module that has it comes first, then the highest folder that most files reach."""
        if len(paths) == 1 and not any(file.stem.endswith(SUFFIX) for file in self._documents):
            return {}
        found = self._in_roots(need, paths)
        while True:
            users = Counter(at for path in paths - found.keys() for at in self._reach_of(path))
            ranks = [
                (need.name not in module.definitions, -total, len(folder.parts), folder)
                for folder, total in users.items()
                if (module := self._module_for(need, folder))
                if total > 1 or need.name in module.definitions
            ]
            if not ranks:
                return found
            found |= self._settle(need, min(ranks)[-1], paths - found.keys())

    def _in_roots(self, need: _Need, paths: set[str]) -> dict[str, SharedHelper]:
        """Scripts that reach no folder in common share the root, which they put on their path."""
        by_root = defaultdict(set)
        for path in paths:
            file = self._editable[path].location
            root = self._reach.root_of(file.parent)
            if root in self._reach_of(path) or self._reach.may_extend_path(file):
                by_root[root].add(path)
        found: dict[str, SharedHelper] = {}
        for root, own in sorted(by_root.items()):
            module = self._module_for(need, root)
            common = set.intersection(*(set(self._reach_of(path)) for path in own))
            is_needed = len(own) > 1 and not common
            if not module or root in common or not (is_needed or need.name in module.definitions):
                continue
            found |= self._settle(need, root, own)
            for path in own - found.keys():
                levels = len(self._editable[path].location.parent.relative_to(root).parts)
                found[path] = self._shared(need, root, "")._replace(levels_up=levels)
        return found

    def _settle(self, need: _Need, folder: Path, paths: set[str]) -> dict[str, SharedHelper]:
        planned = {name: source_of(code) for name, code in need.definitions}
        self._planned[self._location(need, folder)] |= planned
        prefixes = {path: self._reach_of(path).get(folder) for path in paths}
        return {
            path: self._shared(need, folder, prefix)
            for path, prefix in prefixes.items()
            if prefix is not None
        }

    def _shared(self, need: _Need, folder: Path, prefix: str) -> SharedHelper:
        location = self._location(need, folder)
        present = self._documents[location].data if location in self._documents else None
        return SharedHelper(location, present, prefix + location.stem, dict(need.definitions))

    def _within_reach(self, path: str) -> dict[Path, str]:
        edited = {c.statement for c in self._changes if c.finding.path == path and c.edits}
        reach = self._reach.of(self._editable[path].location, edited)
        return {folder: prefix for folder, prefix in reach.items() if folder in self._folders}

    def _location(self, need: _Need, folder: Path) -> Path:
        """Two folders of scripts may be on the path at once, so their modules differ in name."""
        is_unique = self._reach.root_of(folder) == folder or self._reach.is_package(folder)
        words = need.library if is_unique else f"{folder.name}_{need.library}"
        return folder / (re.sub(r"[^a-z0-9]+|^(?=\d)", "_", words.lower()) + f"{SUFFIX}.py")

    def _module_for(self, need: _Need, folder: Path) -> HelperModule | None:
        """Return the module there as it is now, or None if it cannot take the helper."""
        location = self._location(need, folder)
        document = self._documents.get(location)
        if document is None:
            is_free = not (location.exists() or location.with_suffix("").exists())
            module = HelperModule(frozenset(), {}) if is_free else None
        else:
            is_edited = any(document.path in c.paths for c in self._changes if c.edits)
            is_plain = document.encoding == "utf-8" and not is_edited
            module = read_module(document.text) if is_plain else None
        if module is None:
            return None
        planned = module._replace(definitions={**self._planned[location], **module.definitions})
        return module if all(planned.accepts(*pair) for pair in need.definitions) else None
