"""What each git hook does."""

from checkpoint.git.repo import Repo


def handle(repo: Repo, name: str, args: list[str], stdin: bytes | None) -> list[str]:
    """Do a hook's work, and return the lines to show."""
    if name == "pre-push":
        from checkpoint.record import sync

        return sync.before_push(repo, args, stdin)
    from checkpoint.record import capture

    return capture.catch_up(repo)
