"""What git's hooks run: `checkpoint hook NAME [ARGUMENT]...`. It never fails, so git is never blocked."""

import sys

from checkpoint.errors import CheckpointError
from checkpoint.git.repo import Repo
from checkpoint.store.inert import inert


def main(argv: list[str]) -> int:
    repo = None
    try:
        with Repo() as repo:
            lines = _handle(repo, argv[0], argv[1:])
    except (Exception, KeyboardInterrupt) as error:
        lines = [_failure(repo, error)]
    for line in lines:
        print(inert(f"checkpoint: {line}"), file=sys.stderr)
    return 0


def _handle(repo: Repo, name: str, args: list[str]) -> list[str]:
    from checkpoint.record.hooks import handle

    return handle(repo, name, args, sys.stdin.buffer.read() if name in ("post-rewrite", "pre-push") else b"")


def _failure(repo: Repo | None, error: BaseException) -> str:
    from checkpoint.store import log

    reason = str(error).partition("\n")[0] or type(error).__name__
    hint = isinstance(error, CheckpointError) and error.hint
    logged = f" (details in {log.failure(repo.shared_state, error)})" if repo else ""
    return f"{reason}; {hint or 'run `checkpoint doctor`'}{logged}"
