"""Lefthook rewrites its hook files at each `lefthook install`, so the shim goes among its commands."""

import os
from glob import glob

from checkpoint.git.repo import Repo
from checkpoint.install import chain, edits, shim

LOCAL = "lefthook-local.yml"
ARGUMENTS = {"pre-push": " {1} '{2}'", "post-merge": " {1}", "post-rewrite": " {1}"}


def owns(path: str) -> bool:
    return b"LEFTHOOK" in chain.program(path)


def snippet(hook: str) -> str:
    command = shim.call(hook).replace(' "$@"', ARGUMENTS.get(hook, ""))
    stdin = "      use_stdin: true\n" if hook in shim.WITH_INPUT else ""
    return f"{hook}:\n  commands:\n    checkpoint:\n      run: {command}\n{stdin}"


def has_command(repo: Repo, hook: str) -> bool:
    return any(f'"$checkpoint" {hook}' in edits.read(path) for path in _configs(repo, "lefthook*.*"))


def add_command(repo: Repo, hook: str) -> bool:
    """Add to the untracked local config, unless the user's own text there is in the way."""
    path = os.path.join(repo.cwd, LOCAL)
    content, added = edits.read(path), snippet(hook)
    theirs = content
    for each in shim.HOOKS:
        theirs = theirs.replace(snippet(each), "")
    if theirs.strip() or set(_configs(repo, "lefthook-local.*")) - {path}:
        return False
    edits.make(repo, path, content + added, added)
    edits.exclude(repo, path)
    return True


def _configs(repo: Repo, pattern: str) -> list[str]:
    names = (name for start in ("", ".", ".config/") for name in glob(start + pattern, root_dir=repo.cwd))
    return [path for name in names if os.path.isfile(path := os.path.join(repo.cwd, name))]
