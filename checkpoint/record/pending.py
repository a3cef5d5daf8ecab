"""Finish what a hook left undone. Every command starts here, so the idle path only looks at three paths."""

import os

from checkpoint.errors import CheckpointError
from checkpoint.git.repo import Repo

#: The shim makes this file before it starts Python, and capture removes it when all is recorded.
MARKER = "pending"


def finish(repo: Repo) -> list[str]:
    """Record what a killed hook did not, and attach drafts to commits that were made without hooks."""
    if not (repo.root and os.path.exists(os.path.join(repo.state, MARKER))):
        return []
    from checkpoint.record import capture

    try:
        return capture.catch_up(repo)
    except (OSError, CheckpointError):
        return []
