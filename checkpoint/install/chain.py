"""Hook files in the repository's own hooks folder, put in front of the hooks that were there."""

import os
from contextlib import suppress

from checkpoint.git.repo import Repo
from checkpoint.install import shim
from checkpoint.store import files

# Beside `hooks`, so that a kept hook has the same name and the same way up to the work tree.
KEPT = "hooks.kept"
#: Where pre-commit and prek, and lefthook, move a hook that is in their way. Only the first is still run.
LEGACY, OLD = ".legacy", ".old"


def folder(repo: Repo) -> str:
    return os.path.join(repo.common_dir, "hooks")


def is_ours(path: str) -> bool:
    return os.path.isfile(path) and shim.SIGNATURE in files.read(path)


def is_frameworks(path: str) -> bool:
    """Whether pre-commit or prek wrote this hook."""
    return os.path.isfile(path) and b"hook-impl" in files.read(path) and os.access(path, os.X_OK)


def slot(repo: Repo, hook: str) -> str:
    """Where our hook file belongs. The framework must stay in front, or it cannot uninstall itself."""
    path = os.path.join(folder(repo), hook)
    return path + LEGACY if is_frameworks(path) else path


def place(repo: Repo, hook: str) -> None:
    path, kept = slot(repo, hook), _kept(repo, hook)
    if os.path.lexists(path) and not is_ours(path):
        _set_aside(repo, hook)
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        os.rename(path, kept)
    shim.write_program(path, shim.render("chain.sh", hook=hook))


def remove(repo: Repo, hook: str) -> None:
    path, kept = slot(repo, hook), _kept(repo, hook)
    if is_ours(path):
        os.remove(path)
    if os.path.lexists(path):
        _set_aside(repo, hook)
    elif os.path.lexists(kept):
        os.rename(kept, path)


def link_neighbours(repo: Repo) -> None:
    """Let the kept hooks find the files that were beside them."""
    if not any(os.path.lexists(_kept(repo, hook)) for hook in shim.HOOKS):
        return
    for name in os.listdir(folder(repo)):
        if name not in shim.HOOKS and not is_ours(os.path.join(folder(repo), name)):
            with suppress(FileExistsError):
                os.symlink(f"../hooks/{name}", _kept(repo, name))


def unlink_neighbours(repo: Repo) -> None:
    kept = os.path.join(repo.common_dir, KEPT)
    if not os.path.isdir(kept):
        return
    for entry in list(os.scandir(kept)):
        if entry.is_symlink() and os.readlink(entry) == f"../hooks/{entry.name}":
            os.remove(entry)
    if not os.listdir(kept):
        os.rmdir(kept)


def _kept(repo: Repo, name: str) -> str:
    return os.path.join(repo.common_dir, KEPT, name)


def _set_aside(repo: Repo, hook: str) -> None:
    """Another program took our place, and with it that of the hook we kept: file that one as it would."""
    old = os.path.join(folder(repo), hook + OLD)
    if is_ours(old):
        os.remove(old)
    if os.path.lexists(kept := _kept(repo, hook)):
        while os.path.lexists(old):
            old += OLD
        os.rename(kept, old)
