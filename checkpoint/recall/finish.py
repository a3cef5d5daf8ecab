"""The work that is worth doing only for the checkpoints that are returned."""

from collections.abc import Mapping, Sequence

from checkpoint.index.graph import Node
from checkpoint.model import WIDE, is_prose, split_ref
from checkpoint.recall.answer import Answer, Item, Result
from checkpoint.recall.gather import Gathered
from checkpoint.recall.memory import Memory
from checkpoint.recall.standing import RETIRED

#: A commit's pull request is looked for this many commits further along its branch.
PULL_STEPS = 30
#: In a larger commit, prose is about the whole change, and tests are too many to list.
MAX_READ_FILES = 20


def finish(
    memory: Memory, answer: Answer, ranked: Sequence[Result], limit: int, judges: Mapping[str, list[Gathered]]
) -> None:
    said: dict[tuple[str, str], Item] = {}
    reverts = {
        item.standing.reverted_by.commit.oid for r in ranked for item in r.items if item.standing.reverted_by
    }
    for result in ranked:
        oid = result.digest.commit.oid
        had = result.items
        # A revert's reason is quoted with what it undid. One that was itself undone says nothing that holds.
        if oid in reverts or result.digest.reverts or oid in memory.standings.inverses.values():
            undone = any(item.standing.reverted_by for item in had)
            if oid in reverts or undone:
                result.items = [item for item in had if not is_prose(item.entry) and not undone]
                result.routine = True
        result.items = [item for item in result.items if item.status not in RETIRED and _is_first(item, said)]
        if had and not result.items:
            result.routine = True
        if result.related is not None and not result.items:
            continue
        if len(answer.results) == limit:
            answer.omitted += result.related is None or result.stated
            answer.omitted_routine += result.routine and result.related is None and not result.stated
            continue
        if result.node:
            for gathered in judges.get(oid, [])[:1]:
                _narrow(memory, result, result.node, gathered)
            add_nearby(memory, result, result.node)
        answer.results.append(result)


def add_nearby(memory: Memory, result: Result, node: Node) -> None:
    """What the author wrote beside the message: the pull request, and the names of new tests."""
    index = memory.index
    if result.digest.pull:
        result.pull = (result.digest.pull, "")
    elif merges := index.graph.merges_after(node, PULL_STEPS)[:3]:
        digests = index.digests.of(merge.oid for merge in merges)
        for merge in merges:
            digest = digests[merge.oid]
            if digest.pull and not index.graph.is_ancestor(node, index.graph.parents(merge.seq)[0]):
                title = next((e.text for e in digest.entries if is_prose(e) and not e.bare), "")
                is_new = title.lower().strip(". ") != result.digest.commit.subject.lower().strip(". ")
                result.pull = (digest.pull, title if is_new else "")
                break
    if node.files <= MAX_READ_FILES:
        if (known := index.db.get(f"tests {node.oid}", index.deltas.stamp)) is None:
            from checkpoint.derive import nearby

            files = [
                (node, file) for file in index.graph.files(node) if nearby.is_test(file.path) and file.new
            ]
            known = tuple(
                nearby.tests([change for delta in index.deltas.of(files) for change in delta.changes])
            )
            if index.deltas.sound:
                index.db.put(f"tests {node.oid}", known, index.deltas.stamp)
        result.tests = known


def _narrow(memory: Memory, result: Result, node: Node, gathered: Gathered) -> None:
    """Prose that names some of the symbols that its commit changed is about those alone."""
    for item in [item for item in result.items if is_prose(item.entry) and not item.related]:
        gathered.judge(item, node)
        if item.entry.on:
            continue
        if node.files > MAX_READ_FILES:
            item.wide = True
            continue
        anchor = memory.anchor(item.entry, node)
        item.wide = anchor.fallback and len(anchor.on) > WIDE
        if not anchor.fallback and result.changes:
            here = {change.ref for change in result.changes} | {
                c.path for c in result.changes if gathered.subject.whole
            }
            if not any(
                on in here or split_ref(on)[0] in here or any(r.startswith(f"{on}.") for r in here)
                for on in anchor.on
            ):
                result.items.remove(item)
                result.elsewhere = True


def _is_first(item: Item, said: dict[tuple[str, str], Item]) -> bool:
    """Repeats fold into the best of them."""
    entry = item.entry
    words = " ".join(
        "".join(c if c.isalnum() or c in "<>=!+-" else " " for c in entry.text[:400].lower()).split()
    )
    first = said.get(("id", entry.id)) or said.setdefault(
        (f"{entry.kind} {item.standing.status} {len(entry.text) // 400}", words), item
    )
    said["id", entry.id] = first
    if first is item or item.standing.conflicts:
        return True
    if first.entry.id != entry.id:
        first.repeats += 1
        first.on = tuple(dict.fromkeys(first.on + item.on)) if not item.related else first.on
    return False
