"""Exchange notes with a remote: on request, and when the user pushes."""

import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from checkpoint.errors import CheckpointError, GitError
from checkpoint.git.repo import Repo
from checkpoint.git.snapshot import Snapshot
from checkpoint.model import Gap, Progress, is_prose
from checkpoint.record import purge, sync_notes, sync_push, sync_remote
from checkpoint.record.sync_remote import Remote
from checkpoint.store import config, notes, reader, writer

T = TypeVar("T")
ATTEMPTS = 6


class Synced(NamedTuple):
    remote: str
    received: int  # notes that gained a line here
    published: int  # notes that changed there
    linked: int  # rewrites that no hook saw, now recorded
    warnings: list[Gap]


def sync(repo: Repo, given: str | None, progress: Progress) -> Synced:
    """Fetch a remote's notes, merge them by union, and publish the lines of the commits that it has."""
    settings = config.load(Snapshot(repo))
    remote = Remote(repo, sync_remote.choose(repo, given), settings.sync_timeout)
    received = receive(remote)
    warnings = purge.follow(repo, remote.tracking, remote.shown)
    linked = _link(remote, settings.exclude, progress)
    published = 0
    for address in remote.push_addresses():
        if address != remote.address:
            remote.address = address
            received += receive(remote)
        published = max(published, publish(remote))
    # A retry may have fetched more.
    received += sync_notes.absorb(repo, remote.tip) if published and remote.tip else 0
    return Synced(remote.shown, received, published, linked, warnings)


def receive(remote: Remote) -> int:
    """Fetch and merge. What a plain fetch brought is merged first, as the remote may have lost it since."""
    repo = remote.repo
    before = reader.tips(repo).get(remote.tracking)
    _retrying(remote, remote.fetch, "fetch notes from", "check the remote's address and your access to it")
    return sum(sync_notes.absorb(repo, tip) for tip in dict.fromkeys((remote.tip, before)) if tip)


def publish(remote: Remote, soon: Sequence[str] = (), new_root: bool = False) -> int:
    """Push a commit on the remote's tip, never one of the local ref, whose history holds private notes."""
    repo = remote.repo
    tried: list[str | None] = []

    def attempt() -> int:
        if tried:
            remote.fetch()
        tried.append(remote.tip)
        whole = {}
        for oid, _, lines in sync_notes.outgoing(repo, remote.tip, partial(remote.reaches, soon=soon)):
            remote.time_left()
            whole[oid] = lines
        if whole or new_root:
            parents = () if new_root else None
            remote.push(writer.commit(repo, None, remote.tip, whole, "sync", parents), replace=new_root)
        return len(whole)

    right = "force-push" if new_root else "push"
    hint = f"nothing is lost here; check that you may {right} {reader.LOCAL}, then run the command again"
    return _retrying(remote, attempt, "publish notes to", hint)


def last_known(repo: Repo, name: str, soon: Sequence[str] = ()) -> tuple[str | None, sync_notes.Reach]:
    """A remote's notes commit and reach as this clone last saw them, for a guess that needs no network."""
    tips = [*soon, *_branches(repo, name)]
    theirs = reader.tips(repo).get(Remote(repo, name, 0).tracking)
    return theirs, lambda commits: set(commits).difference(sync_remote.unreached(repo, commits, tips))


def stated(lines: set[bytes]) -> set[str]:
    """The ids of the entries among some lines that are more than a message's prose."""
    entries = notes.parse(notes.join({line for line in lines if b'"entry"' in line})).entries
    return {entry.id for entry in entries if not is_prose(entry)}


def unshared(repo: Repo, name: str, tips: Sequence[str], public: Sequence[str] = ()) -> set[str]:
    """The stated entries that a remote lacks, on the commits of `tips` that it lacks too."""
    refs = reader.tips(repo)
    ours, theirs = refs.get(reader.LOCAL), refs.get(Remote(repo, name, 0).tracking)
    found: set[str] = set()
    if ours and (mine := sync_notes.differing(repo, ours, theirs)[0]):
        for oid in mine.intersection(sync_remote.unreached(repo, tips, [*public, *_branches(repo, name)])):
            there = reader.lines(repo, [theirs] if theirs else [], oid)
            found |= stated(reader.lines(repo, [ours], oid)) - stated(there)
    return found


def before_push(repo: Repo, args: list[str], stdin: bytes | None) -> list[str]:
    """The pre-push hook: publish notes if `sync.push` is set, or say that stated entries stay here."""
    if not (args and reader.LOCAL in reader.tips(repo) and (push := sync_push.read(repo, stdin))):
        return []
    settings = config.load(Snapshot(repo))
    name = sync_remote.choose(repo, args[0])
    remote = Remote(repo, name, settings.sync_timeout, hurried=True)
    command = "checkpoint sync" + ("" if name == sync_remote.default(repo) else f" {remote.shown}")
    lines = []
    if settings.sync_push and any(sync_notes.outgoing(repo, *last_known(repo, name, push.expected))):
        if remote.push_addresses() != [name]:
            remote.address = args[1]
        try:
            _retrying(remote, remote.fetch, "fetch notes from", "")
            if count := publish(remote, push.expected):
                lines.append(f"published {count:,} note{'s' * (count != 1)} to {remote.shown}")
        except CheckpointError as error:
            return [f"{error}; your push goes on, and `{command}` publishes the notes later"]
    if count := len(unshared(repo, name, push.new, push.old)):
        entries = "1 entry of these commits is" if count == 1 else f"{count:,} entries of these commits are"
        lines.append(f"{entries} unshared; run `{command}` after the push")
    return lines


def _branches(repo: Repo, name: str) -> list[str]:
    return repo.text("for-each-ref", "--format=%(objectname)", f"refs/remotes/{name}/").split()


def _link(remote: Remote, exclude: tuple[str, ...], progress: Progress) -> int:
    """Record the rewrites that no hook saw. The default branch may hold a squash that we have not pulled."""
    from checkpoint.index import index
    from checkpoint.record import links

    repo, linked = remote.repo, 0
    if not reader.tips(repo):
        return 0
    default = _retrying(remote, remote.default_tip, "fetch from", "run the command again")
    for at in filter(None, dict.fromkeys((default, repo.head()))):
        tips = list(dict.fromkeys(reader.tips(repo).values()))
        with index.opened(repo, at, tips, exclude, progress) as opened:
            linked += links.record(opened)
    return linked


def _retrying(remote: Remote, work: Callable[[], T], doing: str, hint: str) -> T:
    """Try again after losing a race for a ref. A refusal is final."""
    for attempt in range(ATTEMPTS):
        try:
            return work()
        except GitError as error:
            said = str(error)
            if attempt + 1 == ATTEMPTS or not any(sign in said for sign in _RACES):
                break
            time.sleep(min(random.uniform(0.05, 0.1) * 2**attempt, remote.time_left()))
    telling = [line.strip() for line in said.splitlines() if line.strip()]
    telling = [line for line in telling if not line.startswith(("hint:", "To ", "error: failed to push"))]
    reason = "; ".join(" ".join(line.split()) for line in telling[:3])
    raise CheckpointError(f"cannot {doing} {remote.shown}: {reason or said}", hint)


_RACES = (
    *("fetch first", "non-fast-forward", "stale info", "cannot lock ref", "failed to update ref"),
    *("incorrect old value", "reference already exists", "unable to update local ref"),
)
