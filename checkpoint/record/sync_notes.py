"""What two notes commits lack of each other, and which of our lines may leave this clone."""

import json
from collections.abc import Callable, Collection, Iterator

from checkpoint.git.repo import Repo
from checkpoint.record.purge import scrubbed
from checkpoint.store import notes, reader, writer
from checkpoint.store.redact import redact

#: With this many more notes on their side, it is quicker to add ours to theirs than theirs to ours.
BULK = 1000
_WITHOUT_PROSE = (b'{"v":1,"type":"file",', b'{"v":1,"type":"symbol",')
_WITH_PROSE = ("commit", "entry", "event")

#: Says which of some commits are public.
Reach = Callable[[Collection[str]], set[str]]


def differing(repo: Repo, ours: str | None, theirs: str | None) -> tuple[set[str], set[str]]:
    """The notes of which only we have some version, and those of which only they have."""
    rows = reader.changed(repo, ours, theirs)
    mine = {(oid, blob) for oid, blob, _ in rows if blob}
    other = {(oid, blob) for oid, _, blob in rows if blob}
    return {oid for oid, _ in mine - other}, {oid for oid, _ in other - mine}


def absorb(repo: Repo, theirs: str) -> int:
    """Merge a notes commit into the local ref by union, and return how many notes gained a line."""
    tips = reader.tips(repo)
    ours = tips.get(reader.LOCAL)
    mine, other = differing(repo, ours, theirs)
    if ours and len(other) <= len(mine) + BULK:
        purged = reader.purged(repo, [ours, theirs])
        lines = {oid: scrubbed(reader.lines(repo, [theirs], oid), purged) for oid in other}
        return writer.add_lines(repo, lines, "sync") if lines else 0
    with writer.locked(repo):
        ours = reader.tips(repo).get(reader.LOCAL)
        both = [ours, theirs] if ours else [theirs]
        purged = reader.purged(repo, both)
        mine, other = differing(repo, ours, theirs)
        whole = {oid: scrubbed(reader.lines(repo, both, oid), purged) for oid in mine}
        writer.clear_stale_lock(repo, reader.LOCAL)
        writer.commit(repo, reader.LOCAL, theirs, whole, "sync", both)
    return len(other)


def outgoing(repo: Repo, theirs: str | None, reach: Reach) -> Iterator[tuple[str, set[bytes], set[bytes]]]:
    """(id, its lines there now, its lines there afterwards) for each note that publishing would change."""
    tips = reader.tips(repo)
    if not (ours := tips.get(reader.LOCAL)):
        return
    purged = reader.purged(repo, tips.values())
    mine, other = differing(repo, ours, theirs)
    commits = {oid for oid in mine - other if repo.objects.kind(oid) == "commit"}
    public = reach(commits) if commits else set()
    # Without tombstones, a note that only they have changed needs nothing from us.
    for oid in sorted(mine | other if purged else mine):
        there = reader.lines(repo, [theirs] if theirs else [], oid)
        if oid in commits and not (there or oid in public):
            continue
        new = reader.lines(repo, [ours], oid) - there
        if there or oid in public or _belongs_to_no_commit(repo, oid, new):
            after = scrubbed(there | set(map(masked, new)), purged)
            if after != there:
                yield oid, there, after


def masked(line: bytes) -> bytes:
    """A line as it may be published. People and other tools write to the ref too, and pass no gate."""
    if line.startswith(_WITHOUT_PROSE):
        return line
    try:
        fields = json.loads(line)
        if fields["v"] != notes.VERSION or fields["type"] not in _WITH_PROSE:
            return line
        encoded = notes.encode(fields)
        return line if encoded == line or json.loads(encoded) == fields else encoded
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return redact(line.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _belongs_to_no_commit(repo: Repo, oid: str, lines: set[bytes]) -> bool:
    handoffs = notes.parse(notes.join({line for line in lines if b'"handoff"' in line})).entries
    keys = (reader.TOMBSTONES, *(f"handoff {entry.branch}" for entry in handoffs))
    return any(oid == reader.key(repo, name) for name in keys)
