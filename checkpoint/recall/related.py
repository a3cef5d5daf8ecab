"""The symbols with advice that are tied to a target: by calls, or by changing together."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from checkpoint.derive.targets import Target
from checkpoint.index.db import each
from checkpoint.model import ADVICE, covers, short_name, split_ref
from checkpoint.recall.answer import Result
from checkpoint.recall.gather import Gathered
from checkpoint.recall.lineage import onward
from checkpoint.recall.memory import Memory
from checkpoint.recall.subject import Subject
from checkpoint.symbols.languages import family
from checkpoint.symbols.text import Version

MAX_PLACES = 8
#: Two symbols usually change together if they did this often, and in this share of the rarer one's commits.
TOGETHER = 3
USUALLY = 0.5
MAX_JOINT_FILES = 20


class Place(NamedTuple):
    """A symbol, as it is now, that some advice is anchored to."""

    path: str
    name: str
    uses: str  # the names in its text, each between spaces


def places(memory: Memory) -> list[Place]:
    index = memory.index
    if (known := index.db.get("places", index.stamp)) is not None:
        return list(map(Place._make, known))
    wanted: dict[str, set[str]] = {}
    for node, digest in memory.stated("advice"):
        for entry in digest.entries:
            if entry.kind in ADVICE and not (anchor := memory.anchor(entry, node)).wide:
                for path, name in map(split_ref, filter(None, (onward(index, node, on) for on in anchor.on))):
                    wanted.setdefault(path, set()).add(name)
    found = []
    for path, names in sorted(wanted.items()):
        source = memory.repo.objects.read(f"{index.at}:{path}") or b""
        version = Version(path, "", source, index.deltas.symbols(path, source, "committed"))
        found += [
            Place(path, name, _spaced(b"\n".join(version.whole(name))) if name else "")
            for name in sorted(names)
        ]
    if index.deltas.sound:
        index.db.put("places", [tuple(place) for place in found], index.stamp)
    return found


def neighbours(subject: Subject) -> dict[str, str]:
    """The other symbols of the file that the subject calls or is called by."""
    if subject.whole:
        return {}
    used, found = _names(subject.code), {}
    own = {short_name(name): name for name in subject.target.names if name}
    spelled = [os.fsencode(short) for short in own]
    for name, symbol in subject.version.symbols.items():
        if name in subject.names or name in subject.outers or symbol.kind == "heading":
            continue
        if short_name(name) in used and short_name(name) not in own:
            found[name] = f"calls {name}" if symbol.kind == "function" else f"uses {name}"
        elif symbol.kind != "type" and short_name(name) not in own:
            body = b"\n".join(subject.version.whole(name))
            if any(word in body for word in spelled) and not _names(body).isdisjoint(own):
                found[name] = f"is called by {name}"
    return found


def tied(gathered: Gathered, near: dict[str, str]) -> Iterator[tuple[Gathered, str]]:
    """What is known of each tied symbol, and how it is tied."""
    subject, memory = gathered.subject, gathered.memory
    others = [
        p
        for p in places(memory)
        if p.path != subject.path or not (subject.whole or _overlaps(subject, p.name))
    ]
    if not others:
        return
    ties = _by_calls(subject, others, near)
    mine = {oid for oid, result in gathered.results.items() if _is_focused(result)}
    query = "SELECT path FROM commits JOIN files USING (seq) WHERE oid IN ?"
    joint = Counter(map(os.fsdecode, memory.index.db.column(query, each(mine))))
    frequent = sorted(
        (p for p in others if joint[p.path] >= TOGETHER and p not in ties), key=lambda p: -joint[p.path]
    )
    for place in [*list(ties)[:MAX_PLACES], *frequent[:MAX_PLACES]]:
        other = Gathered(Subject(memory, Target(place.path, (place.name,) if place.name else ())))
        theirs = {oid for oid, result in other.results.items() if _is_focused(result)}
        if place in ties:
            yield other, ties[place]
        elif len(mine & theirs) >= max(TOGETHER, USUALLY * min(len(mine), len(theirs))):
            yield other, f"changed with {place.name or place.path} in {len(mine & theirs)} commits"


def _by_calls(subject: Subject, others: Sequence[Place], near: dict[str, str]) -> dict[Place, str]:
    used, in_file = _names(subject.code), _names(subject.source)
    own = [name for name in sorted(subject.names) if name and subject.version.symbols.get(name)]
    helpers = [name for name, tie in near.items() if tie.startswith("calls ")]
    onward_uses = {word: name for name in helpers for word in _names(b"\n".join(subject.version.whole(name)))}
    callees, indirect, callers = {}, {}, {}
    for place in others:
        short = short_name(place.name)
        if not short or family(place.path) != family(subject.path):
            continue
        if (short in used or short in onward_uses) and _can_mean(
            place.path, place.name, subject.path, in_file
        ):
            if short in used and not any(short == short_name(name) for name in own):
                callees[place] = f"calls {place.name}"
            elif short in onward_uses:
                indirect[place] = f"calls {place.name} through {onward_uses[short]}"
        elif called := [
            name for name in own if f" {short_name(name)} " in place.uses and short_name(name) != short
        ]:
            theirs = _names(subject.memory.snapshot.read(place.path) or b"")
            if any(_can_mean(subject.path, name, place.path, theirs) for name in called):
                callers[place] = f"is called by {place.name}"
    return callees | callers | indirect


def _can_mean(path: str, name: str, user: str, words: set[str]) -> bool:
    """A common word means a symbol of another file only where its class or module is named too."""
    short = short_name(name)
    folder, _, file = path.rpartition("/")
    homes = {file.partition(".")[0], *name.split(".")[:-1]}
    if "." not in name and not path.endswith(".py"):
        homes.add(folder.rpartition("/")[2])
        if folder == user.rpartition("/")[0] and family(path) != "javascript":
            return True
    return path == user or not homes.isdisjoint(words) or "_" in short.strip("_") or not short[1:].islower()


def _overlaps(subject: Subject, name: str) -> bool:
    return not name or any(covers(name, own) for own in subject.names)


def _is_focused(result: Result) -> bool:
    return bool(result.node and result.node.files <= MAX_JOINT_FILES) and not all(
        c.cosmetic for c in result.changes
    )


def _names(code: bytes) -> set[str]:
    return set(re.findall(r"[^\W\d]\w+", code.decode(errors="replace")))


def _spaced(code: bytes) -> str:
    from checkpoint.store.redact import redact

    return f" {' '.join(sorted(_names(redact(code.decode(errors='replace')).encode())))} "
