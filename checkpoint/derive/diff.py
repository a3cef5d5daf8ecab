"""What a commit did to the symbols of each file, through renames and moves between files."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from checkpoint.derive.source import Sources
from checkpoint.git import history
from checkpoint.model import Change, Delta, FileChange, Parent, whole
from checkpoint.symbols import compare, text
from checkpoint.symbols.languages import family
from checkpoint.symbols.match import Side

#: The share of its lines that a new file must have in common with a deleted one to be its successor.
SAME_FILE = 0.5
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
        name = _base(file.path)
        namesakes = [other for other in self._deleted if _base(other.path) == name]
        if same := [other for other in self._deleted if other.old[0] == file.new]:
            if same[0] in namesakes or self.sources.repo.objects.size(file.new):
                return max(same, key=lambda other: _shared_ending(other.path, file.path))
            return None
        lines = self._lines(file.path, file.new)
        shared = self._losers(lines, namesakes)

        def share(other: FileChange) -> tuple[float, int]:
            overlap = 2 * shared[other] / (len(lines) + len(self._lost(other)))
            return overlap + 0.2 * (other in namesakes), _shared_ending(other.path, file.path)

        best = max((other for other in shared if not other.new), key=share, default=None)
        return best if best and share(best)[0] >= SAME_FILE else None

    def _donors(self, come: Sequence[Side], *own: FileChange) -> list[Side]:
        namesakes = [file for file in self.files if _base(file.path) == _base(own[-1].path)]
        votes: Counter[FileChange] = Counter()
        for side in come:
            lines = _distinct(side.version.whole(side.name))
            for file, count in self._losers(lines, namesakes, own).items():
                if count >= DONOR * len(lines) and family(file.path) == family(own[-1].path):
                    votes[file] += count
        found = []
        for file in sorted(votes, key=lambda file: (-votes[file], file.path))[:MAX_DONORS]:
            old = self.sources.version(file.path, file.old[0])
            heir = file if file.new else self._heirs.get(file, file)
            stayed = compare.origins(old, self.sources.version(heir.path, heir.new)).values()
            found += [Side(old, name) for name in old.symbols if (old, name) not in stayed]
        return found

    @cached_property
    def _heirs(self) -> dict[FileChange, FileChange]:
        return {source: file for file in self.files if (source := self._renamed_from(file))}

    def _losers(
        self, lines: set[bytes], namesakes: list[FileChange], but: Sequence[FileChange] = ()
    ) -> Counter[FileChange]:
        """How many of these lines each file lost."""
        files = self.files if len(self.files) <= MAX_SEARCHED_FILES else namesakes
        return +Counter({file: len(lines & self._lost(file)) for file in files if file not in but})

    @cached_property
    def _losses(self) -> dict[FileChange, set[bytes]]:
        return {}

    def _lost(self, file: FileChange) -> set[bytes]:
        if file not in self._losses:
            lost = set()
            if file.old[0] and (not file.new or self.sources.language(file.path)):
                old, new = (
                    text.split_lines(self.sources.content(file.path, b)) for b in (file.old[0], file.new)
                )
                lost = _distinct(list(Counter(old) - Counter(new)))
            self._losses[file] = lost
        return self._losses[file]

    def _lines(self, path: str, blob: str) -> set[bytes]:
        return _distinct(text.split_lines(self.sources.content(path, blob)))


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
        if credited and any(None in delta.parents[0].moved.values() for delta in near):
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


def _base(path: str) -> str:
    return path.rpartition("/")[2]


def _shared_ending(a: str, b: str) -> int:
    return next((n for n, (x, y) in enumerate(zip(a[::-1], b[::-1], strict=False)) if x != y), len(a))
