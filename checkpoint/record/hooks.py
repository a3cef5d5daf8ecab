"""What each git hook does."""

from checkpoint.git.repo import Repo
from checkpoint.record import reflog


def handle(repo: Repo, name: str, args: list[str], stdin: bytes | None) -> list[str]:
    """Do a hook's work, and return the lines to show. `stdin` is None where the hook was not given it."""
    if name == "pre-push":
        from checkpoint.record import pending, sync

        return pending.finish(repo) + sync.before_push(repo, args, stdin)
    if reflog.rebase_folder(repo) and (name, args[:1]) != ("post-rewrite", ["rebase"]):
        # The user may still abort, and the rebase's last hook records all of its commits at once.
        return []
    from checkpoint.record import capture, timeline

    return capture.run(repo, timeline.Hook(name, args, stdin))
