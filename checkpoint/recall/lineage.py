"""Follow symbols back through history, from each version of a file to the versions that it was made from."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

from checkpoint.index.graph import Node
from checkpoint.index.index import Index
from checkpoint.model import Change, Delta, FileChange, covers, split_ref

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
    versions = {version: dict(names) for version, names in start.items()}
    queue: list[tuple[tuple[int, int], Node, FileChange, Delta]] = []
    followed: set[str] = set()
    # A symbol that is put back exactly as it was when it was deleted is the same symbol.
    restored: dict[tuple[str, str, str], str] = {}
    steps: dict[Node, list[tuple[Change, str | None]]] = {}
    made: list[tuple[Node, Delta]] = []

    def follow(path: str, below: Node | None) -> None:
        if path not in followed:
            followed.add(path)
            touches = [
                t
                for t in index.graph.touching(path)
                if (not below or t[0] < below) and (not until or t[0] >= until)
            ]
            for (node, file), delta in zip(touches, index.deltas.of(touches), strict=True):
                heapq.heappush(queue, ((-node.depth, -node.time), node, file, delta))

    def reach(version: Version, names: Names, below: Node) -> None:
        if version[1]:
            known = versions.get(version)
            versions[version] = names if known is None or known == names else {**names, **known}
            follow(version[0], below)

    for path, _ in start:
        follow(path, None)
    while queue:
        _, node, file, delta = heapq.heappop(queue)
        names = versions.get((file.path, file.new))
        # A deletion belongs here if a revert brought back what it deleted.
        if names is None and not (not file.new and (file.path, file.old[0]) in versions):
            continue
        names = names or {}
        source = delta.parents[0]
        before = versions.get((source.path, source.blob), {})
        found: list[tuple[Change, str | None]] = []
        returned: Names = {}
        for change in delta.changes:
            if change.changes == ("deleted",):
                today = restored.get((change.path, change.name, change.before), before.get(change.name))
                if today is not None:
                    returned[change.name] = today
            else:
                today = names.get(change.name)
                if today and change.changes == ("added",):
                    restored[change.path, change.name, change.after] = today
            if today is not None or "" in names:
                found.append((change, today))
        if found:
            steps.setdefault(node, []).extend(found)
        made.append((node, delta))
        for parent in delta.parents:
            kept = names
            if returned or not names.keys().isdisjoint(parent.moved):
                kept = {name: today for name, today in names.items() if name not in parent.moved} | returned
                for name, origin in parent.moved.items():
                    if origin and name in names:
                        if origin[:2] == (parent.path, parent.blob):
                            kept[origin[2]] = names[name]
                        else:
                            reach(origin[:2], {**versions.get(origin[:2], {}), origin[2]: names[name]}, node)
            if kept or parent.path == file.path:
                reach((parent.path, parent.blob), kept, node)
    ordered = [Step(node, changes) for node, changes in sorted(steps.items(), reverse=True)]
    return Lineage(ordered, versions, _inverses(index, made))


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


def _inverses(index: Index, made: Iterable[tuple[Node, Delta]]) -> dict[str, str]:
    """Pairs that undo each other in this file are checked against all that their commits changed."""
    later: dict[tuple[int, frozenset[tuple[str, str, str]]], Node] = {}
    found = {}
    for node, delta in made:
        edits = [(c.name, c.before, c.after) for c in delta.changes if not c.cosmetic]
        if edits and len(delta.parents) == 1:
            undoing = later.get((node.files, frozenset((name, new, old) for name, old, new in edits)))
            if undoing and _undoes(index, undoing, node):
                found[node.oid] = undoing.oid
            later[node.files, frozenset(edits)] = node
    return found


def _undoes(index: Index, later: Node, earlier: Node) -> bool:
    key = f"undoes {later.oid} {earlier.oid}"
    if (known := index.db.get(key, index.deltas.stamp)) is None:
        from checkpoint.derive.structure import patch_id

        same = earlier.files <= index.deltas.MAX_FILES and (
            patch_id(index.deltas.changes(later), inverse=True) == patch_id(index.deltas.changes(earlier))
        )
        known = index.db.put(key, same and index.graph.is_ancestor(earlier, later.seq), index.deltas.stamp)
    return bool(known)
