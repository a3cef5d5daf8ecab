"""Decide which symbol of a new version continues which of an old one."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from checkpoint.model import bare_name, short_name
from checkpoint.symbols.text import WORD, Version

#: How alike two symbols must be, from 0 to 1: with different names, and with the same short name.
RENAMED = 0.55
MOVED = 0.40
#: What other evidence adds to that.
SAME_NAME, SAME_CALLER, SHARED_NAME, IN_PLACE = 0.3, 0.12, 0.1, 0.05
#: And what takes away from it.
OTHER_HOME, OTHER_TOPIC, BY_WORDS_ALONE = 0.1, 0.35, 0.15
#: From this many words on, agreement in word order is proof enough, even if few whole lines survive.
LONG = 50
#: A body with fewer words (`pass`, `return None`) could be anyone's.
TRIVIAL = 4
#: The best candidate must lead by this much, or the match is a guess.
LEAD = 0.01
WRAPPED = 160  # bytes
MAX_PAIRS = 40_000

_COMMENT = (b"#", b"//", b"/*", b"*", b"--")


class Side:
    """A symbol in one version, with the measures that matching needs."""

    def __init__(self, version: Version, name: str) -> None:
        self.version = version
        self.name = name
        self.symbol = version.symbols[name]
        self.short = short_name(name)
        self.outer = bare_name(name).removesuffix(self.short).removesuffix(".")

    @cached_property
    def code(self) -> list[tuple[bytes, ...]]:
        """The words of each line of code. Its own name is left out, and comments, which are often copied."""
        lines = [line.strip() for line in self.version.whole(self.name)]
        if self.symbol.kind != "heading":
            lines = [line for line in lines if not line.startswith(_COMMENT)] or lines
        # A call that a formatter has wrapped is still one line; a long table is not.
        joined = lines[:1]
        for line in lines[1:]:
            if joined[-1].endswith((b",", b"(")) and len(joined[-1]) < WRAPPED:
                joined[-1] += b" " + line
            else:
                joined.append(line)
        own = set(WORD.findall(self.short.encode(errors="replace")))
        found = (tuple(word for word in WORD.findall(line) if word not in own) for line in joined)
        return [words for words in found if words]

    @cached_property
    def words(self) -> list[bytes]:
        return [word for line in self.code for word in line]

    @cached_property
    def sequence(self) -> "array[int]":
        """`words` in the form that rapidfuzz reads fastest."""
        return array("q", map(hash, self.words))

    @cached_property
    def header(self) -> list[bytes]:
        """The words of its parameter list."""
        own = re.escape(self.short.encode(errors="replace"))
        found = re.search(
            rb"(?m)^(?!\s*[*/#]).*?\b%s\s*\(([^)]*)" % own, b"\n".join(self.version.whole(self.name))
        )
        return WORD.findall(found[1]) if found else []

    @cached_property
    def weights(self) -> Counter[tuple[bytes, ...]]:
        """Each distinct line, by the words that it holds. Equal first lines are too common to count."""
        return Counter(line for line in self.code[1:] or self.code for _ in line)

    @cached_property
    def weight(self) -> int:
        return self.weights.total()

    @cached_property
    def neighbours(self) -> tuple[str, str]:
        row = next(row for row in self.version.members.values() if self.symbol in row)
        names = ["", *(short_name(symbol.name) for symbol in row), ""]
        at = row.index(self.symbol)
        return names[at], names[at + 2]

    @cached_property
    def callers(self) -> set[str]:
        call = self.short.encode(errors="replace") + b"("
        lines = [number for number, line in enumerate(self.version.lines, 1) if call in line]
        functions = (
            s for s in self.version.symbols.values() if s.kind == "function" and s is not self.symbol
        )
        return {s.name for s in functions if any(s.first <= number <= s.last for number in lines)}

    @cached_property
    def trivial(self) -> bool:
        return len(self.words) - (len(self.code[0]) if len(self.code) > 1 else 0) < TRIVIAL


def pair(gone: Sequence[Side], come: Sequence[Side], outers: dict[str, str]) -> list[tuple[Side, Side]]:
    """Pair the symbols that left with those that arrived, best first and each at most once.

    `outers` maps the new name of each type that is already paired to its old name; members follow their type.
    """
    if not (gone and come):
        return []
    pairs: list[tuple[Side, Side]] = []
    outers = dict(outers)
    for types in (True, False):
        old, new = ([s for s in sides if (s.symbol.kind == "type") == types] for sides in (gone, come))
        crowded = len(old) * len(new) > MAX_PAIRS
        scored = [
            (score, o, n)
            for n in new
            for o in old
            if (o.short == n.short or not crowded) and (score := _score(o, n, outers))
        ]
        scored.sort(key=lambda item: -item[0])
        while scored:
            best, o, n = scored[0]
            rivals = [item for item in scored[1:] if item[1] is o or item[2] is n]
            scored = [item for item in scored if item[1] is not o and item[2] is not n]
            if not rivals or best - rivals[0][0] >= LEAD or bare_name(o.name) == bare_name(n.name):
                pairs.append((o, n))
                outers[n.name] = o.name
    return pairs


def usurper(old: Side, new: Side, gone: Sequence[Side], come: Sequence[Side]) -> Side | None:
    """The neighbour that took over a function's name, if that is where its new body came from."""
    rivals = [side for side in gone if side.symbol.kind == old.symbol.kind == "function" and not side.trivial]
    if not rivals or len(gone) * len(come) > MAX_PAIRS or (own := likeness(old, new)) >= RENAMED:
        return None
    rival = max(rivals, key=lambda side: likeness(side, new))
    # The old body must have gone to another name, or be much the poorer match.
    left = any(likeness(old, side) >= RENAMED for side in come)
    return rival if likeness(rival, new) >= max(MOVED, own if left else 2 * own) else None


def likeness(old: Side, new: Side) -> float:
    """Edits leave whole lines alone, whereas a look-alike differs a little in nearly every line."""
    if old.words == new.words:
        return 1.0
    words = _similarity()(old.sequence, new.sequence)
    shared = old.weights.keys() & new.weights.keys()
    common = sum(min(old.weights[line], new.weights[line]) for line in shared) if shared else 0
    lines = 2 * common / ((old.weight + new.weight) or 1)
    mixed = (words + lines) / 2
    return max(mixed, words - BY_WORDS_ALONE) if min(len(old.words), len(new.words)) >= LONG else mixed


@cache
def _similarity() -> Callable[[Sequence[int], Sequence[int]], float]:
    """Most commits rename nothing, and their hooks need not import this."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity


def _score(old: Side, new: Side, outers: dict[str, str]) -> float:
    same_file = old.version.path == new.version.path
    same_outer = outers.get(new.outer, new.outer) == old.outer and (same_file or bool(new.outer))
    if old.short == new.short and same_outer:
        # Among overloads, the one that keeps its parameters is the same one, wherever its body went.
        return 2 + likeness(old, new) + (old.header == new.header)
    if (old.symbol.kind == "constant") != (new.symbol.kind == "constant"):
        return 0
    if old.short == new.short:
        alike = likeness(old, new)
        return alike + SAME_NAME if alike >= (1 if old.trivial and new.outer else MOVED) else 0
    if len(old.words) * 3 < len(new.words) or len(new.words) * 3 < len(old.words):
        return 0
    alike = likeness(old, new)
    if alike < MOVED:
        return 0
    in_place = same_outer and old.neighbours == new.neighbours
    if old.trivial or new.trivial:
        return alike if in_place and alike == 1 else 0
    score = alike + SHARED_NAME * _shared_words(old.short, new.short) + IN_PLACE * in_place
    score += SAME_CALLER * bool(same_file and old.callers & new.callers) if same_outer else -OTHER_HOME
    score -= OTHER_TOPIC * _is_sibling(old, new)
    return score if score >= RENAMED else 0


def _is_sibling(old: Side, new: Side) -> bool:
    """Whether the bodies differ as the names do: `get_user` is about users, and `get_order` about orders."""
    was, now = (_parts(b" ".join(side.words).decode(errors="replace")) for side in (old, new))
    old_name, new_name = _parts(old.short), _parts(new.short)
    return bool((old_name - new_name) & (was - now) and (new_name - old_name) & (now - was))


def _shared_words(old: str, new: str) -> float:
    return len(_parts(old) & _parts(new)) / (len(_parts(old) | _parts(new)) or 1)


def _parts(names: str) -> set[str]:
    return {
        part.lower().removesuffix("s") for part in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", names)
    }
