"""Hooks where `core.hooksPath`, husky or lefthook decides what git runs."""

import os
import re

from checkpoint.git.repo import Repo
from checkpoint.install import chain, edits, shim

SHEBANG = "#!/bin/sh\n"
LEFTHOOK_CONFIGS = [
    f"{dot}lefthook{part}.{end}" for dot in ("", ".") for part in ("", "-local") for end in ("yml", "yaml")
]


def folder(repo: Repo) -> str:
    """The folder in which git looks for hooks."""
    return os.path.realpath(os.path.join(repo.cwd, repo.text("rev-parse", "--git-path", "hooks")))


def is_own(repo: Repo, hooks: str) -> bool:
    return hooks == os.path.join(os.path.realpath(repo.common_dir), "hooks")


def is_inside(repo: Repo, hooks: str) -> bool:
    """Whether a folder is in the work tree or the git directory, so that no other repository uses it."""
    return (hooks + os.sep).startswith((os.path.join(repo.cwd, ""), os.path.join(repo.common_dir, "")))


def is_husky(hooks: str) -> bool:
    return os.path.basename(hooks) == "_"


def script(hooks: str, hook: str) -> str:
    """The file that takes a user's commands. Husky regenerates its folder, and runs the scripts above it."""
    return os.path.join(os.path.dirname(hooks) if is_husky(hooks) else hooks, hook)


def snippet(hook: str) -> str:
    """What to put at the top of a shell script. The commands below it still get the hook's input."""
    if hook not in shim.WITH_INPUT:
        return shim.call(hook) + "\n"
    return (
        f"{shim.FIND}\n"
        'if [ -x "$checkpoint" ] && checkpoint_input=$(cat) && [ -n "$checkpoint_input" ]; then\n'
        f'  echo "$checkpoint_input" | "$checkpoint" {hook} "$@"\n'
        "  exec <<CHECKPOINT\n$checkpoint_input\nCHECKPOINT\nfi\n"
    )


def has_snippet(hooks: str, hook: str) -> bool:
    return f'"$checkpoint" {hook} ' in edits.read(script(hooks, hook))


def add_snippet(repo: Repo, hooks: str, hook: str, edit: bool) -> None:
    """Without `edit`, only make a script that is missing from this repository, and hide it from git."""
    path, added = script(hooks, hook), snippet(hook)
    if has_snippet(hooks, hook):
        return
    if not os.path.lexists(path) and (edit or is_inside(repo, hooks)):
        edits.make(repo, path, SHEBANG + added, added)
        shim.make_executable(path)
        if not edit:
            _exclude(repo, path)
    elif edit and not os.path.islink(path):
        content = edits.read(path)
        top = "".join(content.partition("\n")[:2]) if content.startswith("#!") else ""
        if not top or re.search(r"\b(?:ba|da|k|z)?sh\b.*\n", top):
            edits.make(repo, path, top + added + content.removeprefix(top), added)


def lefthook_snippet(hook: str) -> str:
    arguments = {"pre-push": "{1} '{2}'", "post-merge": "{1}", "post-rewrite": "{1}"}.get(hook, "")
    command = shim.call(hook).replace('"$@"', arguments).rstrip()
    stdin = "\n      use_stdin: true" if hook in shim.WITH_INPUT else ""
    return f"{hook}:\n  commands:\n    checkpoint:\n      run: {command}{stdin}"


def lefthook_runs(repo: Repo, path: str, hook: str) -> bool:
    """Whether the hook file is lefthook's, with the shim among its commands."""
    configs = (edits.read(os.path.join(repo.cwd, name)) for name in LEFTHOOK_CONFIGS)
    return is_lefthooks(path) and any(f'"$checkpoint" {hook}' in config for config in configs)


def is_lefthooks(path: str) -> bool:
    return b"LEFTHOOK" in chain.program(path)


def has_config_hooks(repo: Repo) -> bool:
    """Whether this git also runs hooks that are named in its config, whatever the hooks folder holds."""
    probe = ("-c", "hook.probe.event=post-commit", "-c", "hook.probe.command=true")
    return b"probe" in repo.run(*probe, "hook", "list", "post-commit", ok=(0, 129))


def configured(repo: Repo) -> list[str]:
    """The hooks that we named in the repository's config."""
    found = repo.names("config", "--local", "-z", "--get-regexp", r"^hook\.checkpoint-.*\.event$", ok=(0, 1))
    return [hook for hook in shim.HOOKS if f"hook.checkpoint-{hook}.event\n{hook}" in found]


def configure(repo: Repo, hook: str) -> None:
    # Git appends the hook's arguments to the command.
    repo.run("config", "--local", f"hook.checkpoint-{hook}.command", f"run() {{ {shim.call(hook)}; }}; run")
    repo.run("config", "--local", f"hook.checkpoint-{hook}.event", hook)


def unconfigure(repo: Repo) -> None:
    for hook in configured(repo):
        repo.run("config", "--local", "--remove-section", f"hook.checkpoint-{hook}")


def _exclude(repo: Repo, path: str) -> None:
    exclude = os.path.join(repo.common_dir, "info", "exclude")
    content = edits.read(exclude)
    added = "/" + re.sub(r"[][*?\\]", r"\\\g<0>", os.path.relpath(path, repo.cwd)) + "\n"
    if added not in content:
        edits.make(repo, exclude, added + content, added)
