"""What a remote lacks, going by the last fetch, for `status` and the pre-push hook. It needs no network."""

from collections.abc import Iterator, Sequence

from checkpoint.git.repo import Repo
from checkpoint.model import is_prose
from checkpoint.record import sync_notes, sync_remote
from checkpoint.store import notes, reader


def ready(repo: Repo, remote: str, soon: Sequence[str] = ()) -> Iterator[set[bytes]]:
    """The new lines of each note that could be published now, or once the tips `soon` are pushed."""
    tips = [*soon, *_branches(repo, remote)]
    theirs = reader.tips(repo).get(sync_remote.tracking(repo, remote))
    changes = sync_notes.outgoing(
        repo, theirs, lambda oids: set(oids) - sync_remote.unreached(repo, oids, tips)
    )
    return (after - there for _, there, after in changes)


def unpushed(repo: Repo, remote: str, tips: Sequence[str], public: Sequence[str] = ()) -> set[str]:
    """The stated entries that the remote lacks, on the commits of `tips` that it lacks too."""
    refs = reader.tips(repo)
    ours, theirs = refs.get(reader.LOCAL), refs.get(sync_remote.tracking(repo, remote))
    found: set[str] = set()
    if ours and (mine := sync_notes.differing(repo, ours, theirs)[0]):
        for oid in mine & sync_remote.unreached(repo, tips, [*public, *_branches(repo, remote)]):
            there = reader.lines(repo, [theirs] if theirs else [], oid)
            found |= stated(reader.lines(repo, [ours], oid)) - stated(there)
    return found


def stated(lines: set[bytes]) -> set[str]:
    """The ids of the entries among some lines that are more than a message's prose."""
    entries = notes.parse(notes.join({line for line in lines if b'"entry"' in line})).entries
    return {entry.id for entry in entries if not is_prose(entry)}


def _branches(repo: Repo, remote: str) -> list[str]:
    return repo.text("for-each-ref", "--format=%(objectname)", f"refs/remotes/{remote}/").split()
