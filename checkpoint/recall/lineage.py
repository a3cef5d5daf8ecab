"""Follow symbols back through history, from each version of a file to the versions that it was made from."""

import heapq
from typing import NamedTuple

from checkpoint.index.graph import Node
from checkpoint.index.index import Index
from checkpoint.model import Change, Delta, FileChange, covers, split_ref
from checkpoint.recall import inverses

#: A path and a blob id.
Version = tuple[str, str]
#: From a symbol's name in some version to its name today. With the key "", the file itself is followed.
Names = dict[str, str]


class Step(NamedTuple):
    node: Node
    #: Each change with the symbol's name today; None for a symbol that is gone.
    changes: list[tuple[Change, str | None]]


class Lineage(NamedTuple):
    steps: list[Step]  # newest first
    versions: dict[Version, Names]
    #: The commit that undoes another one, line for line.
    inverses: dict[str, str]


def trace(index: Index, start: dict[Version, Names], until: Node | None = None) -> Lineage:
    """The commits that changed these symbols, back to their origin or to `until`.

    A commit counts when it made a version that is already known to lead here. So a change that a merge threw
    away does not count, and one that was tried and reverted on a branch does.
    """
    walk = _Walk(index, start, until)
    walk.run()
    walk.rejoin()
    steps = [Step(node, changes) for node, changes in sorted(walk.steps.items(), reverse=True)]
    made = sorted(walk.made, key=lambda pair: pair[0], reverse=True)
    return Lineage(steps, walk.versions, inverses.find(index, made))


_Touch = tuple[tuple[int, int], Node, FileChange, Delta]


class _Walk:
    def __init__(self, index: Index, start: dict[Version, Names], until: Node | None) -> None:
        self.index = index
        self.until = until
        self.versions = dict(start)
        self.steps: dict[Node, list[tuple[Change, str | None]]] = {}
        self.made: list[tuple[Node, Delta]] = []
        self._queue: list[_Touch] = []
        self._passed_over: list[_Touch] = []
        self._followed: set[str] = set()
        # A symbol that is put back exactly as it was when it was deleted is the same symbol.
        self._restored: dict[tuple[str, str, str], str] = {}
        for path, _ in start:
            self._follow(path, None)

    def run(self) -> None:
        while self._queue:
            _, node, file, delta = touch = heapq.heappop(self._queue)
            names = self.versions.get((file.path, file.new))
            # A deletion belongs here if a revert brought back what it deleted.
            if names is not None or (not file.new and (file.path, file.old[0]) in self.versions):
                self._step(node, file, delta, names or {})
            else:
                self._passed_over.append(touch)

    def rejoin(self) -> None:
        """A merge also keeps one parent's file when that already holds the other's edit. Both edits count."""
        touches, self._passed_over = self._passed_over, []
        pairs = (pair for changes in self.steps.values() for pair in changes) if touches else ()
        states = {(c.path, c.name, c.after): today for c, today in pairs if today is not None and c.after}
        for _, _, file, delta in touches:
            reached = (
                (c.name, states.get((c.path, c.name, c.after))) for c in delta.changes if not c.cosmetic
            )
            if names := {name: today for name, today in reached if today is not None}:
                self.versions[file.path, file.new] = {**names, **self.versions.get((file.path, file.new), {})}
                self._queue = touches
        self.run()

    def _step(self, node: Node, file: FileChange, delta: Delta, names: Names) -> None:
        before = self.versions.get(delta.parents[0][:2], {})
        returned: Names = {}
        for change in delta.changes:
            if change.changes == ("deleted",):
                today = self._restored.get((change.path, change.name, change.before), before.get(change.name))
                if today is not None:
                    returned[change.name] = today
            else:
                today = names.get(change.name)
                if today and change.changes == ("added",):
                    self._restored[change.path, change.name, change.after] = today
            if today is not None or "" in names:
                self.steps.setdefault(node, []).append((change, today))
        self.made.append((node, delta))
        for path, blob, moved in delta.parents:
            kept = names
            if returned or not names.keys().isdisjoint(moved):
                kept = {name: today for name, today in names.items() if name not in moved} | returned
                for name, origin in moved.items():
                    if origin and name in names and origin[:2] == (path, blob):
                        kept[origin[2]] = names[name]
                    elif origin and name in names:
                        self._reach(origin[:2], {origin[2]: names[name]}, node)
            if kept or path == file.path:
                self._reach((path, blob), kept, node)

    def _reach(self, version: Version, names: Names, below: Node) -> None:
        if version[1]:
            known = self.versions.get(version, names)
            self.versions[version] = names if known is names else {**names, **known}
            self._follow(version[0], below)

    def _follow(self, path: str, below: Node | None) -> None:
        if path in self._followed:
            return
        self._followed.add(path)
        touches = [t for t in self.index.graph.touching(path) if not below or t[0] < below]
        touches = [t for t in touches if t[0] >= self.until] if self.until else touches
        for (node, file), delta in zip(touches, self.index.deltas.of(touches), strict=True):
            heapq.heappush(self._queue, ((-node.depth, -node.time), node, file, delta))


def onward(index: Index, node: Node, spelled: str) -> str | None:
    """Where a symbol or file of one commit is at the index's commit; None if it is gone."""
    return fate(index, node, spelled)[0]


def fate(index: Index, node: Node, spelled: str) -> tuple[str | None, Node]:
    """What `onward` gives, and the last commit that moved or deleted it."""
    path, name = split_ref(spelled)
    while not _exists(index, path, name):
        later = [touch for touch in reversed(index.graph.touching(path)) if touch[0] > node]
        for (step, file), delta in zip(later, index.deltas.of(later), strict=True):
            leaves = not file.new or any(_leaves(change, path, name) for change in delta.changes)
            node = step if leaves else node
            if leaves and (
                heirs := [c for c in index.deltas.changes(step) if split_ref(c.origin) == (path, name)]
            ):
                path, name = heirs[0].path, heirs[0].name
                break
        else:
            return None, max([node, *index.graph.below(path)[:1]]) if path.endswith("/") else node
    return f"{path}::{name}" if name else path, node


def _leaves(change: Change, path: str, name: str) -> bool:
    return split_ref(change.origin) == (path, name) or (change.name, change.changes) == (name, ("deleted",))


def _exists(index: Index, path: str, name: str) -> bool:
    if not name:
        return index.repo.objects.resolve(f"{index.at}:{path.removeprefix('./')}") is not None
    symbols = index.deltas.symbols(path, index.repo.objects.read(f"{index.at}:{path}") or b"", "committed")
    return any(covers(name, symbol.name) for symbol in symbols)
