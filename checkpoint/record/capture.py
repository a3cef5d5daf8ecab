"""Give commits their notes."""

import os
from collections.abc import Sequence

from checkpoint.derive import message, structure
from checkpoint.derive.diff import CommitDiff
from checkpoint.derive.source import Sources
from checkpoint.git import history
from checkpoint.git.repo import Repo
from checkpoint.git.snapshot import Snapshot
from checkpoint.model import Change, Commit, Entry, FileChange
from checkpoint.store import config, drafts, files, writer
from checkpoint.store.notes import Record


def records(
    sources: Sources, commit: Commit, files: Sequence[FileChange], changes: Sequence[Change]
) -> list[Record]:
    """The lines of a plain note: the commit's structure, and what its message states."""
    return [*structure.lines(sources, commit, files, changes), *message.entries(commit)]


def attach(repo: Repo, oid: str, entries: Sequence[Entry]) -> None:
    sources = Sources(repo, config.load(Snapshot(repo, oid)).exclude)
    changed = history.changed_files(repo, [oid]).get(oid, [])
    changes = CommitDiff(sources, oid, changed).changes()
    writer.add(
        repo, {oid: [*records(sources, history.commits(repo, [oid])[oid], changed, changes), *entries]}
    )


def catch_up(repo: Repo, agent: str | None = None) -> list[str]:
    if not (head := repo.head()):
        return []
    waiting = [draft.entry for draft in drafts.load(repo) if draft.head != head]
    attach(repo, head, waiting)
    for entry in waiting:
        drafts.drop(repo, entry.id)
    files.remove(os.path.join(repo.state, "pending"))
    return [f"recorded {head[:7]}"]
