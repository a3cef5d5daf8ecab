"""Put checkpoints in order. docs/benchmarks.md says how the weights were chosen."""

import math
from collections import Counter
from collections.abc import Sequence

from checkpoint.index import words
from checkpoint.index.digests import PREFIX
from checkpoint.index.graph import Node
from checkpoint.model import ADVICE, is_prose, short_name
from checkpoint.recall.answer import Item, Result
from checkpoint.recall.gather import Gathered
from checkpoint.symbols import text

#: A checkpoint's score is the sum of its signals, each from 0 to 1, times these.
WEIGHTS = {
    "owns": 2.0,  # the target's lines that it wrote last
    "near": 3.0,  # the same, for the lines at and around those asked about
    "survives": 1.0,  # the lines that it wrote there and that are left
    "recent": 2.0,  # its rank by age
    "explains": 2.0,  # the length of its message and changelog lines
    "names": 0.5,  # its message names the target
    "task": 4.0,  # the task's words in its message
    "task in code": 2.0,  # the task's words in the lines that it changed
    "lines": 2.0,  # the words of the lines asked about, in its message
    "lines in code": 2.0,  # the same, in the lines that it changed
    "files": 1.0,  # the other files asked about that it changed
    "cited": 0.5,  # a later commit here cites it
    "sweep": -2.0,  # the files that it changed
    "routine": -3.0,
    "related": -1.5,
    "calls": 0.5,  # it changed a symbol that the target calls, or one that calls it
    "citer": 0.6,  # the score of the commit that cites it, which is its only signal
    "warning": 1.5,  # it was reverted
}
#: What an entry adds to its checkpoint's score.
PER_STRENGTH = 4.0
STATED = 4.0
STALE = -4.0
RELATED_ENTRY = -20.0
WIDE_ANCHOR = -10.0

SWEEP_FILES = 40
FULL_EXPLANATION = 2000  # characters
HALF_AGE = 20  # commits
NEAR_LINES = 4  # closeness falls by 1/e over this many lines
MAX_NEAR = 400  # lines


def tier(item: Item) -> int:
    """Corrections; other advice; then history."""
    if item.entry.kind not in ADVICE or item.standing.reverted_by:
        return 2
    return int(item.entry.kind != "correction")


def key(result: Result, item: Item | None) -> tuple[int, float]:
    return (tier(item), -result.score - bonus(item)) if item else (2, -result.score)


def bonus(item: Item) -> float:
    return (
        item.weight
        + PER_STRENGTH * (item.standing.strength - 1) * (not item.standing.reverted_by)
        + STATED * (not is_prose(item.entry))
        + STALE * item.stale
        + RELATED_ENTRY * bool(item.related and item.entry.kind in ADVICE)
        + WIDE_ANCHOR * item.wide
    )


def explained(result: Result, item: Item | None = None) -> dict[str, float]:
    """What each signal adds to the score, the largest first."""
    parts = {name: WEIGHTS.get(name, 1) * value for name, value in result.signals.items()}
    parts["the entry"] = bonus(item) if item else 0
    return {
        name: round(value, 2)
        for name, value in sorted(parts.items(), key=lambda p: -abs(p[1]))
        if round(value, 1)
    }


def order(results: Sequence[Result]) -> list[Result]:
    """Best first. Ties go to the newer commit, as every clone sees it."""
    for result in results:
        result.score = round(sum(WEIGHTS[name] * value for name, value in result.signals.items()), 6)
        result.items.sort(key=lambda item: key(result, item))
    newest = sorted(results, key=lambda result: result.node or (), reverse=True)
    return sorted(newest, key=lambda result: key(result, result.items[0] if result.items else None))


def measure_code(gathered: Gathered, results: Sequence[Result], spans: Sequence[tuple[int, int]]) -> None:
    """The signals that come from one file's lines."""
    subject, wear = gathered.subject, gathered.wear
    owned = Counter(node for (name, _), node in wear.owners.items() if name in subject.names)
    most = max(owned.values(), default=1)
    near = _closeness(gathered, spans)
    names = [short_name(name) for name in subject.target.names if len(short_name(name)) > 3]
    for result in results:
        node = result.node
        assert node
        result.signals["owns"] = math.sqrt(owned[node] / most)
        result.signals["survives"] = wear.left.get(node, 0) / (wear.written.get(node, 0) or 1)
        if node in near:
            result.signals["near"] = near[node]
        if names and any(name in _message(result) for name in names):
            result.signals["names"] = 1


def measure_commits(results: Sequence[Result], task: str, lines: bytes, ignored: frozenset[str]) -> None:
    """The signals that compare the checkpoints of all targets with each other."""
    cited = {id[:PREFIX] for result in results for id in result.digest.cited}
    newest = sorted(
        results, key=lambda result: (result.node.time, result.node) if result.node else (), reverse=True
    )
    for rank, result in enumerate(newest):
        digest, signals = result.digest, result.signals
        files = result.node.files if result.node else 1
        length = sum(len(entry.text) for entry in digest.entries) + 3 * len(digest.changelog)
        trivial = bool(result.changes) and all(c.cosmetic or c.remarks for c in result.changes)
        renamed = (
            any(change.origin for change in result.changes) and not digest.entries[0].bare
            if digest.entries
            else False
        )
        result.routine = (
            digest.chore or (trivial and not renamed) or files > SWEEP_FILES or digest.commit.oid in ignored
        )
        result.routine &= not any(item.standing.reverted_by for item in result.items)
        signals["recent"] = HALF_AGE / (HALF_AGE + rank)
        signals["explains"] = min(math.log1p(length / 50) / math.log1p(FULL_EXPLANATION / 50), 1)
        signals["sweep"] = min(math.log(files or 1) / math.log(SWEEP_FILES * 2), 1)
        signals["routine"] = result.routine
        signals["related"] = result.related is not None
        signals["cited"] = digest.commit.oid[:PREFIX] in cited
        signals["warning"] = any(item.standing.reverted_by for item in result.items)
    for name, query in (("task", task), ("lines", lines.decode(errors="replace"))):
        if query:
            said = words.relevance([_message(result) for result in results], words.terms(query))
            for result, in_message, in_code in zip(results, said, _in_code(results, query), strict=True):
                result.signals[name] = in_message
                result.signals[f"{name} in code"] = in_code


def _message(result: Result) -> str:
    digest = result.digest
    return " ".join((digest.commit.subject, digest.changelog, *(entry.text for entry in digest.entries)))


def _in_code(results: Sequence[Result], query: str) -> list[float]:
    """The rare words of a query among those of the changed lines, discounted for a large change."""
    asked = text.word_hashes(query.encode(errors="replace"))
    held = [{word for change in result.changes for word in change.words} for result in results]
    counts = Counter(word for own in held for word in own & asked)
    rarity = {word: words.rarity(count, len(results)) for word, count in counts.items()}
    scores = [sum(rarity[word] for word in sorted(own & asked)) / (1 + len(own) / 100) ** 0.5 for own in held]
    top = max(scores, default=0) or 1
    return [score / top for score in scores]


def _closeness(gathered: Gathered, spans: Sequence[tuple[int, int]]) -> dict[Node, float]:
    version, owners = gathered.subject.version, gathered.wear.owners
    found: dict[Node, float] = {}
    for first, last in spans:
        start, end = (
            max(first - 3 * NEAR_LINES, 1),
            min(last + 3 * NEAR_LINES, first + MAX_NEAR, len(version.lines)),
        )
        around = [s for s in reversed(version.symbols.values()) if s.first <= end and s.last >= start]
        for number in range(start, end + 1):
            name = next((s.name for s in around if s.first <= number <= s.last), "")
            if node := owners.get((name, text.line_hash(version.lines[number - 1]))):
                found[node] = found.get(node, 0) + math.exp(
                    -max(first - number, number - last, 0) / NEAR_LINES
                )
    top = max(found.values(), default=1)
    return {node: math.sqrt(value / top) for node, value in found.items()}
