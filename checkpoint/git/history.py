"""Commits and the files that they changed, read in batches."""

import os
from collections.abc import Iterable, Iterator

from checkpoint.errors import GitError, UsageError
from checkpoint.git.repo import Repo
from checkpoint.model import Commit, FileChange

RAW = ("diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
FETCH_SECONDS = 120


def lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


def commits(repo: Repo, oids: Iterable[str]) -> dict[str, Commit]:
    """The commits of `oids` that this clone has. Their text is not yet masked."""
    if not (asked := lines(oids)):
        return {}
    fields = "%x00".join(("%H", "%P", "%an", "%ae", "%ai", "%at", "%s", "%b", ""))
    options = ("--ignore-missing", "--no-walk=unsorted", "--no-commit-header", "--encoding=UTF-8")
    out = repo.run("rev-list", *options, f"--format={fields}", "--stdin", input=asked)
    values = out.decode(errors="replace").split("\0")
    found = {}
    for start in range(0, len(values) - 1, 8):
        oid, parents, author, email, date, time, subject, body = values[start : start + 8]
        oid, subject = oid.strip(), subject.lstrip("\ufeff")
        # Git's own ISO form spells UTC differently from one version to the next.
        date = f"{date[:10]}T{date[11:19]}{date[20:23]}:{date[23:]}" if date else "1970-01-01T00:00:00+00:00"
        found[oid] = Commit(oid, tuple(parents.split()), author, email, date, int(time or 0), subject, body)
    return found


def in_range(repo: Repo, revisions: str) -> list[str]:
    """The commits of a range that a user named (`A..B`, or one revision with its history), oldest first."""
    try:
        return repo.text("rev-list", "--topo-order", "--reverse", "--end-of-options", revisions, "--").split()
    except GitError:
        raise UsageError(f"no such range: {revisions}", "name a revision, or two as in main..HEAD") from None


def is_ancestor(repo: Repo, older: str, newer: str) -> bool:
    return not repo.run("rev-list", "-1", older, f"^{newer}", "--")


def changed_files(repo: Repo, oids: Iterable[str]) -> dict[str, list[FileChange]]:
    """For each commit that changed any, the files that differ from all its parents."""
    return dict(_parse_raw(repo.run(*RAW, "--root", "-c", "--stdin", input=lines(oids))))


def files_between(repo: Repo, old: str, new: str) -> list[FileChange]:
    return next(_parse_raw(b"\0" + repo.run(*RAW, old, new)), ("", []))[1]


def staged_files(repo: Repo) -> list[FileChange]:
    repo.work_tree()
    out = repo.run("diff-index", *RAW[1:], "--cached", repo.head() or repo.empty_tree, "--")
    return next(_parse_raw(b"\0" + out), ("", []))[1]


def patch(repo: Repo, oid: str) -> str:
    if not repo.objects.resolve(oid):
        return "(the patch is not in this clone)"
    return repo.run("diff-tree", "--root", "--cc", "-M", "--no-commit-id", oid).decode(errors="replace")


def _parse_raw(out: bytes) -> Iterator[tuple[str, list[FileChange]]]:
    fields = iter(os.fsdecode(out).split("\0")[:-1])
    oid = ""
    files: list[FileChange] = []
    for field in fields:
        if field.startswith(":"):
            parts = field.split(" ")
            blobs = [blob if blob.strip("0") else "" for blob in parts[len(parts) // 2 : -1]]
            files.append(FileChange(next(fields), tuple(blobs[:-1]), blobs[-1]))
        else:
            if files:
                yield oid, files
            oid, files = field, []
    if files:
        yield oid, files


def prefetch(repo: Repo, remote: str, blobs: Iterable[str]) -> None:
    """Fetch in one go the blobs that git would fetch one by one."""
    options = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none")
    repo.run(
        *("-c", "fetch.negotiationAlgorithm=noop", "fetch", *options, "--stdin", "--", remote),
        input=lines(blobs),
        timeout=FETCH_SECONDS,
    )
