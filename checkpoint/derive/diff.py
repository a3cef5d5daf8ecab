"""What a commit did to the symbols of each file, through renames and moves between files."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from checkpoint.derive.source import Sources
from checkpoint.git import history
from checkpoint.model import Change, Delta, FileChange, Parent, whole
from checkpoint.symbols import compare, text
from checkpoint.symbols.languages import family
from checkpoint.symbols.match import Side

#: The share of its lines that a new file must have in common with a deleted one to be its successor.
SAME_FILE = 0.5
SAME_NAME = 0.2
#: Another file is parsed as a possible origin of a symbol if it lost this share of the symbol's lines.
DONOR = 0.25
MAX_DONORS = 8
#: In a larger commit, moves are looked for only between files of the same name.
MAX_SEARCHED_FILES = 1500


class Diff:
    """The files that differ between two trees. Each is compared on demand, so one file costs little."""

    def __init__(self, sources: Sources, files: Sequence[FileChange]) -> None:
        self.sources = sources
        self.files = files
        self._renames: dict[FileChange, FileChange | None] = {}
        self._losses: dict[FileChange, set[bytes]] = {}

    def delta(self, file: FileChange, far: bool = True) -> Delta:
        """With `far`, symbols that are new to the file are also looked for in other files."""
        source = self._renamed_from(file) or file
        old, new = self.sources.version(source.path, source.old[0]), self.sources.version(file.path, file.new)
        origins = compare.origins(old, new, (lambda come: self._donors(come, source, file)) if far else None)
        moved = {
            name: place and (place[0].path, place[0].blob, place[1])
            for name, place in origins.items()
            if place != (old, name)
        }
        # A change of mode or of line ends alters no line.
        changes = compare.changes(old, new, origins) or [Change(file.path, "", ("formatted",), cosmetic=True)]
        return Delta([Parent(old.path, old.blob, moved)], changes)

    @cached_property
    def _deleted(self) -> list[FileChange]:
        return [file for file in self.files if not file.new]

    def _renamed_from(self, file: FileChange) -> FileChange | None:
        if file.old[0] or not self._deleted:
            return None
        if file not in self._renames:
            self._renames[file] = self._find_rename(file)
        return self._renames[file]

    def _find_rename(self, file: FileChange) -> FileChange | None:
        def rank(other: FileChange) -> tuple[bool, int]:
            return _base(other.path) == _base(file.path), _shared_ending(other.path, file.path)

        if same := self._by_blob.get(file.new):
            best = max(same, key=rank)
            return best if rank(best)[0] or self.sources.repo.objects.size(file.new) else None
        lines = _distinct(text.split_lines(self.sources.content(file.path, file.new)))
        shares = {
            other: 2 * len(lines & lost) / (len(lines) + len(lost)) + SAME_NAME * rank(other)[0]
            for other in self._searched(file)
            if not other.new and not lines.isdisjoint(lost := self._lost(other))
        }
        likely = [other for other, share in shares.items() if share >= SAME_FILE]
        return max(likely, key=lambda other: (shares[other], rank(other)), default=None)

    def _donors(self, come: Sequence[Side], source: FileChange, file: FileChange) -> list[Side]:
        others = [
            other
            for other in self._searched(file)
            if other.old[0] and other not in (source, file) and family(other.path) == family(file.path)
        ]
        votes: Counter[FileChange] = Counter()
        for side in come if others else ():
            lines = _distinct(side.version.whole(side.name))
            for other in others:
                if (count := len(lines & self._lost(other))) and count >= DONOR * len(lines):
                    votes[other] += count
        found = []
        for other in sorted(votes, key=lambda other: (-votes[other], other.path))[:MAX_DONORS]:
            old = self.sources.version(other.path, other.old[0])
            heir = (
                other if other.new else next((f for f in self.files if self._renamed_from(f) == other), other)
            )
            stayed = compare.origins(old, self.sources.version(heir.path, heir.new)).values()
            found += [Side(old, name) for name in old.symbols if (old, name) not in stayed]
        return found

    def _searched(self, file: FileChange) -> Sequence[FileChange]:
        return (
            self.files if len(self.files) <= MAX_SEARCHED_FILES else self._by_name.get(_base(file.path), [])
        )

    @cached_property
    def _by_name(self) -> dict[str, list[FileChange]]:
        return _grouped(self.files, lambda file: _base(file.path))

    @cached_property
    def _by_blob(self) -> dict[str, list[FileChange]]:
        return _grouped(self._deleted, lambda file: file.old[0])

    def _lost(self, file: FileChange) -> set[bytes]:
        """The lines that left a file."""
        if file not in self._losses:
            old, new = (text.split_lines(self.sources.content(file.path, b)) for b in (file.old[0], file.new))
            self._losses[file] = _distinct(text.surplus(old, new))
        return self._losses[file]


class CommitDiff:
    """A commit's deltas. A merge is credited only with what differs from all its parents."""

    def __init__(self, sources: Sources, oid: str, files: Sequence[FileChange]) -> None:
        self.sources = sources
        self.oid = oid
        self.files = files
        self._diffs = {0: Diff(sources, files)} if files and len(files[0].old) == 1 else {}

    def changes(self) -> list[Change]:
        return whole([self.delta(file) for file in self.files])

    def delta(self, file: FileChange) -> Delta:
        if len(file.old) == 1:
            return self._diffs[0].delta(file)
        sides = [file._replace(old=(blob,)) for blob in file.old]
        near = [self._against(n, side).delta(side, far=False) for n, side in enumerate(sides)]
        credited = _in_all(near)
        if any(delta.parents[0].moved.get(c.name, True) is None for c in credited for delta in near):
            near = [self._against(n, side, far=True).delta(side) for n, side in enumerate(sides)]
            credited = _in_all(near)
        return Delta([delta.parents[0] for delta in near], credited)

    def _against(self, parent: int, file: FileChange, far: bool = False) -> Diff:
        if file.old[0] and not far:
            return Diff(self.sources, [file])
        if parent not in self._diffs:
            files = history.files_between(self.sources.repo, f"{self.oid}^{parent + 1}", self.oid)
            self._diffs[parent] = Diff(self.sources, files)
        return self._diffs[parent]


def _in_all(deltas: Sequence[Delta]) -> list[Change]:
    """The changes that have a line which no parent has, or lack one which every parent has."""
    credited = []
    others = [{change.name: change for change in delta.changes} for delta in deltas[1:]]
    for change in deltas[0].changes:
        views = [change, *(other[change.name] for other in others if change.name in other)]
        added = set(change.added).intersection(*(view.added for view in views))
        removed = set(change.removed).intersection(*(view.removed for view in views))
        if len(views) == len(deltas) and (added or removed):
            known = next((view for view in views if view.changes != ("added",)), change)
            credited.append(known._replace(added=tuple(sorted(added)), removed=tuple(sorted(removed))))
    return credited


def _distinct(lines: list[bytes]) -> set[bytes]:
    return {line for line in map(bytes.strip, lines) if len(line) > 3}


def _grouped(files: Sequence[FileChange], key: Callable[[FileChange], str]) -> dict[str, list[FileChange]]:
    groups: dict[str, list[FileChange]] = {}
    for file in files:
        groups.setdefault(key(file), []).append(file)
    return groups


def _base(path: str) -> str:
    return path.rpartition("/")[2]


def _shared_ending(a: str, b: str) -> int:
    return next((n for n, (x, y) in enumerate(zip(a[::-1], b[::-1], strict=False)) if x != y), len(a))
