"""Small checks of the set-up. Each problem's message says how to mend it."""

import os
import re
from collections.abc import Callable

from checkpoint.errors import CheckpointError
from checkpoint.git.repo import Repo
from checkpoint.git.snapshot import Snapshot
from checkpoint.install import chain, framework, lefthook, managed, native, remotes, shim
from checkpoint.model import Gap
from checkpoint.store import config, doctrine

OLDEST_GIT = (2, 39)
CAPTURE_STAGES = ("post-commit", "post-merge", "post-rewrite")


def hook_problems(repo: Repo) -> list[Gap]:
    """Why a commit made in this work tree would not be recorded."""
    if repo.root is None:
        return []
    settings = shim.installed(repo)
    if settings is None or not os.access(shim.path(repo), os.X_OK):
        return _without_native_hooks(repo)
    if settings.framework and shim.stood_down(repo):
        remedy = "run `pre-commit install`, or `checkpoint install` for hooks that do not depend on it"
        cause = f"pre-commit is not installed here, or {settings.framework} lacks the hook id `checkpoint`"
        return (
            []
            if _capture_lacks(repo) == []
            else [Gap("hooks-idle", f"the hooks are idle: {cause}; {remedy}")]
        )
    problems = dead_hooks(repo)
    if not os.access(settings.python, os.X_OK):
        problems.append(Gap("hook-python", f"the hooks' {settings.python} is gone; run `checkpoint install`"))
    return problems


def dead_hooks(repo: Repo) -> list[Gap]:
    if not (dead := native.dead(repo)):
        return []
    hooks = managed.folder(repo)
    remedies: dict[str, list[str]] = {}
    for hook in dead:
        remedies.setdefault(_remedy(repo, hooks, hook), []).append(hook)
    return [
        Gap("hook-dead", f"git does not run checkpoint at {', '.join(at)}: {how}")
        for how, at in remedies.items()
    ]


def examine(repo: Repo) -> dict[str, list[Gap]]:
    """Each check's name, with what it found."""
    found = {}
    for name, check in CHECKS.items():
        try:
            found[name] = check(repo)
        except CheckpointError as error:
            found[name] = [Gap(name, f"{error}; {error.hint}".removesuffix("; "))]
    return found


def _remedy(repo: Repo, hooks: str, hook: str) -> str:
    path, script = os.path.join(hooks, hook), managed.script(hooks, hook)
    if lefthook.owns(path):
        lines = lefthook.snippet(hook).rstrip()
        return f"lefthook took it; run `checkpoint install`, or add this to {lefthook.LOCAL}:\n{lines}"
    if managed.is_own(repo, hooks):
        return "the hook is missing, replaced or not executable; run `checkpoint install`"
    if managed.is_husky(hooks) and not chain.program(path):
        return f"husky has not filled {hooks}; run `npx husky`"
    if managed.has_snippet(hooks, hook):
        return f"{script} is not executable; run `chmod +x` on it"
    if not os.path.lexists(script) and managed.is_inside(repo, hooks):
        return f"git looks for hooks in {hooks}; run `checkpoint install`"
    return (
        f"run `checkpoint install --edit-hooks`, or add this at the top of the shell script {script}:\n"
        + managed.snippet(hook).rstrip()
    )


def _capture_lacks(repo: Repo) -> list[str] | None:
    """The stages at which git does not start `checkpoint-capture`; None if the team does not use it."""
    try:
        if not framework.captures(repo):
            return None
    except CheckpointError:
        return None  # the framework reports its own broken config
    return [stage for stage in CAPTURE_STAGES if not framework.launcher(repo, stage)]


def _without_native_hooks(repo: Repo) -> list[Gap]:
    stages = _capture_lacks(repo)
    if stages is None:
        return [
            Gap(
                "hooks-missing",
                "no hooks are installed, so commits are not recorded; run `checkpoint install`",
            )
        ]
    command = " -t ".join(["pre-commit install", *stages])
    return [Gap("hook-dead", f"git does not run checkpoint-capture; run `{command}`")] if stages else []


def _git(repo: Repo) -> list[Gap]:
    version = repo.text("--version")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) >= OLDEST_GIT:
        return []
    return [Gap("git-version", f"{version} is too old; install git {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or newer")]


def _hooks(repo: Repo) -> list[Gap]:
    """Also starts the hooks' Python, which is too slow for `status`."""
    problems, settings = hook_problems(repo), shim.installed(repo)
    if problems or settings is None or shim.starts(settings):
        return problems
    return [
        Gap("hook-python", f"the hooks' {settings.python} cannot run checkpoint; run `checkpoint install`")
    ]


def _fetch(repo: Repo) -> list[Gap]:
    return [
        Gap("fetch-rule", f"`git fetch` does not bring the notes of {remote}; run `checkpoint install`")
        for remote in (remotes.lacking(repo) if repo.root else [])
    ]


def _history(repo: Repo) -> list[Gap]:
    message = "this clone is shallow, so answers are partial; run `git fetch --unshallow`"
    return [Gap("shallow", message)] if repo.shallow() else []


def _config(repo: Repo) -> list[Gap]:
    return [
        Gap("config", f"{config.PATH}: unknown setting {key}; correct its spelling, or upgrade checkpoint")
        for key in config.load(Snapshot(repo)).unknown
    ]


def _doctrine(repo: Repo) -> list[Gap]:
    snapshot = Snapshot(repo)
    return doctrine.load(snapshot, config.load(snapshot))[1]


def _grammars(_: Repo) -> list[Gap]:
    from checkpoint.symbols.languages import LANGUAGES
    from checkpoint.symbols.parse import GrammarError, parse

    problems = []
    for language in LANGUAGES:
        try:
            parse(b"x\n", language)
        except GrammarError as error:
            problems.append(Gap("grammar", f"{error}; reinstall checkpoint to get {language} symbols back"))
    return problems


CHECKS: dict[str, Callable[[Repo], list[Gap]]] = {
    "git": _git,
    "hooks": _hooks,
    "fetch": _fetch,
    "history": _history,
    "config": _config,
    "doctrine": _doctrine,
    "grammars": _grammars,
}
