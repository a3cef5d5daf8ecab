"""Find entries by their words, or by their meaning."""

from checkpoint.index import words
from checkpoint.index.graph import Node
from checkpoint.model import ADVICE, is_prose
from checkpoint.recall.answer import Answer, Item, Result
from checkpoint.recall.assess import result_of
from checkpoint.recall.memory import Memory

#: This many commits are read and scored again, whatever the limit, so that a limit only cuts the list.
POOL = 150
#: What the local BM25 and a stated entry add to the share of the query that a commit has.
BM25 = 0.5
STATED = 0.15
CHORE = -0.2
MEANING = 1.5


def search(memory: Memory, text: str, limit: int = 20, semantic: bool = False) -> Answer:
    """Retired entries are included, with their status."""
    answer = memory.answer()
    found = matches(memory, text, semantic=semantic)
    answer.results = [judged(memory, result) for result in found[:limit]]
    answer.omitted = len(found[limit:])
    answer.drafts = matching_drafts(memory, text)
    answer.warnings = memory.warnings()
    return answer


def matches(memory: Memory, text: str, advice_only: bool = False, semantic: bool = False) -> list[Result]:
    """The best checkpoints for a text, each with its entries that match. `judged` completes one."""
    index, asked = memory.index, words.terms(text)
    if not (asked and index.at):
        return []
    shares = words.best(index, asked, POOL, advice_only)
    # The table knows nothing of entries that came by a link, nor of words that only mean the same.
    nodes = {*shares, *index.graph.nodes(index.linked).values()}
    meanings: dict[Node, float] = {}
    if semantic:
        from checkpoint.recall.semantic import nearest

        meanings = nearest(memory, text, advice_only)
    digests = index.checkpoints(node.oid for node in (*nodes, *meanings))
    memory.standings.prepare(digests.values())
    pairs = [
        (node, entry)
        for node in sorted({*nodes, *meanings}, reverse=True)
        for entry in digests[node.oid].entries
        if entry.kind in ADVICE or not advice_only
    ]
    texts = [
        " ".join(
            (
                words.said(e),
                *(
                    (digests[n.oid].commit.subject, digests[n.oid].changelog)
                    if is_prose(e) and not e.bare
                    else ()
                ),
            )
        )
        for n, e in pairs
    ]
    scored: dict[Node, list[tuple[float, Item]]] = {}
    for (node, entry), score in zip(pairs, words.relevance(texts, asked), strict=True):
        scored.setdefault(node, []).append(
            (score, Item(entry, memory.standings.of(entry, digests[node.oid])))
        )
    results = []
    for node, items in scored.items():
        top = max(score for score, _ in items)
        if not (top or node in shares or node in meanings):
            continue
        result = Result(digests[node.oid], node)
        # Where the commit as a whole matches, what it states is worth having even in other words.
        result.items = [item for score, item in items if score or not top or (node in meanings)]
        result.match = shares.get(node, (top / 2, 1) if top else (0, 0))
        stated = any(not is_prose(item.entry) for item in result.items)
        result.routine = result.digest.chore and not stated
        result.signals = {
            "words": result.match[0],
            "bm25": top,
            "stated": stated,
            "meaning": meanings.get(node, 0),
        }
        result.score = (
            result.match[0]
            + BM25 * top
            + STATED * stated
            + CHORE * result.routine
            + MEANING * meanings.get(node, 0)
        )
        results.append(result)
    return sorted(results, key=lambda result: -round(result.score, 6))


def judged(memory: Memory, result: Result) -> Result:
    result.items = result_of(
        memory, result.digest, result.node, [item.entry for item in result.items], False
    ).items
    return result


def matching_drafts(memory: Memory, text: str) -> list[Item]:
    scores = words.relevance([words.said(entry) for entry in memory.drafts], words.terms(text))
    return [
        Item(entry, memory.standings.of(entry, None))
        for entry, score in zip(memory.drafts, scores, strict=True)
        if score
    ]
