"""Beside husky, lefthook and `core.hooksPath`. The managers' scripts are reduced to what they do."""

import shutil

import pytest
import yaml
from harness import Repository

HOOKS = ("prepare-commit-msg", "post-commit", "post-merge", "post-applypatch", "post-rewrite", "pre-push")


@pytest.fixture
def config_hooks(repo):
    """Whether this git can name hooks in its config, so that no script has to change."""
    return repo.run("git", "hook", "list", "post-commit", status=None).returncode != 129


@pytest.fixture
def husky(repo, script):
    def regenerate():
        shutil.rmtree(repo.path / ".husky/_", ignore_errors=True)
        repo.write({".husky/_/.gitignore": "*"})
        for hook in HOOKS:
            script(f".husky/_/{hook}", f'[ ! -f .husky/{hook} ] || sh -e .husky/{hook} "$@"')
        repo.git("config", "core.hooksPath", ".husky/_")

    regenerate()
    return regenerate


def test_commits_are_recorded_before_and_after_husky_regenerates(repo, husky, tree, problems):
    before = tree(repo.path)
    repo.checkpoint("install")
    assert repo.git("status", "--porcelain") == ""
    assert repo.note(repo.commit({}))
    husky()
    assert repo.note(repo.commit({}))
    assert problems(repo) == []
    repo.checkpoint("uninstall")
    assert tree(repo.path) == before


def test_a_tracked_script_is_changed_only_when_asked(repo, husky, config_hooks):
    repo.commit({".husky/post-commit": "echo theirs\n"})
    done = repo.checkpoint("install", status=0 if config_hooks else 1)
    assert repo.git("status", "--porcelain") == ""
    if not config_hooks:
        assert "in place" not in done.stdout
        line = done.stderr.partition(".husky/post-commit:\n")[2].splitlines()[0]
        repo.write({".husky/post-commit": f"{line}\necho theirs\n"})
        repo.checkpoint("install")
    assert repo.note(repo.commit({}))


def test_an_edited_script_keeps_its_input_and_works_for_a_teammate(repo, script, tree):
    script(".githooks/post-rewrite", "cat > ../seen")
    repo.git("config", "core.hooksPath", ".githooks")
    before = tree(repo.path)
    repo.checkpoint("install", "--edit-hooks")
    repo.commit({})
    for clone in (repo, repo.clone("teammate", "-c", "core.hooksPath=.githooks")):
        old = clone.head()
        clone.commit({}, f"Amend in {clone.path.name}", "--amend")
        assert (repo.path / "../seen").read_text() == f"{old} {clone.head()}\n"
        assert bool(clone.note()) == (clone is repo)
    repo.checkpoint("uninstall")
    assert tree(repo.path) == before


def test_a_script_in_another_language_is_never_edited(repo):
    repo.write({".githooks/post-commit": "#!/usr/bin/env python3\n"})
    repo.git("config", "core.hooksPath", ".githooks")
    assert "post-commit" in repo.checkpoint("install", "--edit-hooks", status=1).stderr
    assert (repo.path / ".githooks/post-commit").read_text() == "#!/usr/bin/env python3\n"


def test_uninstall_keeps_what_was_added_to_a_script_since(repo, husky):
    repo.checkpoint("install", "--edit-hooks")
    with (repo.path / ".husky/pre-push").open("a") as file:
        file.write("npm test\n")
    repo.checkpoint("uninstall")
    assert (repo.path / ".husky/pre-push").read_text() == "#!/bin/sh\nnpm test\n"


@pytest.mark.parametrize("way", ["global config", "symbolic link"])
def test_a_shared_folder_is_untouched_unless_asked(repo, script, tmp_path, tree, config_hooks, way):
    shared = script("../shared/post-commit", "echo ran >> ../runs").parent.resolve()
    other = Repository.create(tmp_path / "other", repo.env)
    if way == "global config":
        repo.git("config", "--global", "core.hooksPath", str(shared))
    else:
        for each in (repo, other):
            shutil.rmtree(each.path / ".git/hooks")
            (each.path / ".git/hooks").symlink_to(shared)
    before = tree(shared)
    done = repo.checkpoint("install", status=0 if config_hooks else 1)
    assert tree(shared) == before
    if not config_hooks:
        assert "--edit-hooks" in done.stderr
        repo.checkpoint("install", "--edit-hooks")
    assert repo.note(repo.commit({}))
    assert other.run("git", "commit", "-q", "--allow-empty", "-m", "Elsewhere").stderr == ""
    assert not other.note()
    assert (tmp_path / "runs").read_text() == "ran\nran\n"
    repo.checkpoint("uninstall")
    assert tree(shared) == before


@pytest.fixture
def lefthook(repo, script):
    """`lefthook install`, for a config with a post-commit command."""

    def install():
        hook = repo.path / ".git/hooks/post-commit"
        if hook.exists() and "LEFTHOOK" not in hook.read_text():
            assert not hook.with_suffix(".old").exists()
            hook.rename(hook.with_suffix(".old"))
        commands = "sed -n 's/^ *run: //p' lefthook-local.yml | sh"
        script(".git/hooks/post-commit", f"# LEFTHOOK\necho ran >> ../runs\n{commands}")

    return install


def test_commits_are_recorded_after_lefthook_installs_again(repo, lefthook, tree, problems):
    lefthook()
    before = tree(repo.path)
    repo.checkpoint("install")
    assert (
        "checkpoint"
        in yaml.safe_load((repo.path / "lefthook-local.yml").read_text())["post-commit"]["commands"]
    )
    assert repo.git("status", "--porcelain") == ""
    lefthook()
    assert repo.note(repo.commit({}))
    assert problems(repo) == []
    repo.checkpoint("uninstall")
    assert tree(repo.path) == before


def test_beside_a_local_lefthook_config_a_displaced_hook_is_found_and_mended(hooked, lefthook, problems):
    hooked.write({"lefthook-local.yml": "colors: false\n"})
    for _ in range(2):
        lefthook()
        [(code, message)] = problems(hooked)
        assert code == "hook-dead"
        hooked.checkpoint("install")
    assert hooked.note(hooked.commit({}))
    assert (hooked.path / "../runs").read_text() == "ran\n"
    assert [path.name for path in hooked.path.glob(".git/hooks/post-commit*")] == ["post-commit"]

    lefthook()
    hooked.write({"lefthook-local.yml": "colors: false\n" + message.partition("lefthook-local.yml:\n")[2]})
    assert hooked.note(hooked.commit({}))
    assert problems(hooked) == []
