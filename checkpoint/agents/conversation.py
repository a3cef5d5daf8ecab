"""What one conversation has been shown and has done. It holds ids and paths, never anything that was said."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from zlib import adler32, crc32

from checkpoint.agents.workspace import Workspace
from checkpoint.model import SHORT_ID
from checkpoint.store import files

KEPT_SECONDS = 14 * 86400
LOCK_SECONDS = 0.25


class Ids(list[str]):
    """Knows an entry by its printed id as well as by its full one."""

    def __contains__(self, id: object) -> bool:
        return super().__contains__(id) or super().__contains__(str(id)[:SHORT_ID])


class Conversation:
    def __init__(self, stored: bytes = b"") -> None:
        self.started = time.time()
        #: The commit that was checked out when git was first asked; "" before the first commit.
        self.base: str | None = None
        self.head_stamp = 0
        self.edited = False
        #: The kinds of entry that the agent was seen to state, and those that it has been asked for.
        self.stated: list[str] = []
        self.asked: list[str] = []
        #: The test runners whose last run failed, and whether one has passed since.
        self.failing: list[str] = []
        self.recovered = False
        #: How far the transcript has been searched for signs of compaction.
        self.searched = 0
        self.compact()
        self.owed = False
        with suppress(ValueError, TypeError):
            vars(self).update(json.loads(stored))

    def compact(self) -> None:
        """Forget what the model has forgotten."""
        #: Whether the opening is still to be served.
        self.owed = True
        #: Nothing has happened since the opening, so another start is the same one, fired twice.
        self.fresh = False
        self.spent = 0  # tokens
        self.shown: list[str] = []
        #: Entries that were counted as left out: a read does not bring them up again, but an edit may.
        self.passed: list[str] = []
        #: Entries that an edit has been denied for, whether or not they fitted into the reason.
        self.denied: list[str] = []
        #: Entries that were served inside a script, with the transcript's size at that moment.
        self.unread: dict[str, int] = {}
        #: The stamp of memory at which each file was read, and at which nothing was left to deny its edits.
        self.read: dict[str, int] = {}
        self.clear: dict[str, int] = {}
        #: The checksum of the last prompt.
        self.prompt = 0

    def dump(self) -> bytes:
        return json.dumps(vars(self)).encode()


class Store:
    """Hooks of one conversation run side by side, so each change is made under a lock."""

    def __init__(self, workspace: Workspace, session: str) -> None:
        self.folder = os.path.join(workspace.git_dir, "checkpoint", "conversations")
        if not os.access(workspace.git_dir, os.W_OK):
            from checkpoint.store.drafts import IN_WORK_TREE

            ignored = os.path.join(workspace.root, IN_WORK_TREE)
            self.folder = os.path.join(ignored, "conversations")
            if not os.path.exists(self.folder):
                files.write(os.path.join(ignored, ".gitignore"), b"*\n")
        name = session.encode(errors="replace")
        self.path = os.path.join(self.folder, f"{crc32(name):08x}{adler32(name):08x}.json")

    def load(self) -> Conversation:
        return Conversation(files.read(self.path))

    @contextmanager
    def changing(self) -> Iterator[Conversation]:
        with files.lock(os.path.join(self.folder, "lock"), LOCK_SECONDS):
            stored = files.read(self.path)
            yield (conversation := Conversation(stored))
            if not stored:
                self._prune()
            if conversation.dump() != stored:
                files.write(self.path, conversation.dump(), durable=False)

    def _prune(self) -> None:
        for file in os.scandir(self.folder):
            if file.name != "lock" and time.time() - file.stat().st_mtime > KEPT_SECONDS:
                files.remove(file.path)
