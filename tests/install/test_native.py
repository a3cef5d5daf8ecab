"""`install` and `uninstall` in a repository's own hooks folder."""

import os
import shutil

import pytest
from harness import GIT, Repository

CODE = {"net.py": "def retry():\n    return 1\n"}


def test_the_first_commit_is_recorded(hooked):
    hooked.commit(CODE, "Add retry\n\nConstraint: never retry a POST")
    assert [r["text"] for r in hooked.note() if r.get("kind") == "constraint"] == ["never retry a POST"]


def test_install_points_out_sync_push_until_it_is_set(repo):
    assert "sync.push" in repo.checkpoint("install").stdout
    repo.write({".checkpoint/config.toml": "sync.push = true\n"})
    assert "sync.push" not in repo.checkpoint("install").stdout


def test_a_custom_hook_runs_once_and_is_restored(repo, remote, script, tree):
    script(".git/hooks/post-commit", "echo ran >> ../runs", 0o750)
    before = tree(repo.path)
    repo.checkpoint("install")
    installed = tree(repo.path)
    repo.checkpoint("install")
    assert tree(repo.path) == installed
    repo.commit({})
    assert (repo.path / "../runs").read_text() == "ran\n"
    repo.checkpoint("uninstall")
    assert tree(repo.path) == before
    assert repo.note()


def test_both_hooks_get_the_input_and_arguments_of_a_rewrite(repo, script):
    script(".git/hooks/post-rewrite", '{ echo "$@"; cat; } > ../seen')
    repo.checkpoint("install")
    repo.commit({"a": "1"})
    old = repo.commit(CODE, "Add retry")
    repo.checkpoint("note", "--commit", "HEAD", "--gotcha", "sockets idle out")
    repo.git("rebase", "--force-rebase", "HEAD~")
    assert (repo.path / "../seen").read_text() == f"rebase\n{old} {repo.head()}\n"
    assert "sockets idle out" in str(repo.note())


def test_a_pre_push_hook_gets_its_input_and_its_refusal_counts(repo, remote, script):
    script(".git/hooks/pre-push", '{ echo "$@"; cat; } > ../seen; test -e ../allowed')
    repo.checkpoint("install")
    head = repo.commit({".checkpoint/config.toml": "sync.push = true\n"})
    repo.git("push", "origin", "main", status=1)
    line = f"refs/heads/main {head} refs/heads/main {'0' * 40}"
    assert (repo.path / "../seen").read_text() == f"origin {remote.path}\n{line}\n"
    assert remote.git("for-each-ref") == ""
    repo.write({"../allowed": ""})
    repo.git("push", "origin", "main")
    assert remote.note(head)


def test_a_failing_prepare_commit_msg_hook_still_stops_the_commit(repo, script):
    script(".git/hooks/prepare-commit-msg", "exit 3")
    repo.checkpoint("install")
    repo.git("commit", "--allow-empty", "-m", "No", status=1)


def test_a_kept_hook_has_its_name_and_its_neighbours(repo, script, tree):
    script(".git/hooks/helper", 'echo "$1" > ../seen')
    script("tools/dispatch", '"$(dirname "$0")/helper" "$(basename "$0")"')
    (repo.path / ".git/hooks/post-commit").symlink_to("../../tools/dispatch")
    (repo.path / ".git/hooks/post-merge").symlink_to("post-commit")
    (repo.path / ".git/hooks/pre-push").symlink_to("nowhere")
    script(".git/hooks/post-rewrite", "touch ../disabled", 0o644)
    before = tree(repo.path)
    repo.checkpoint("install")
    repo.commit({})
    repo.commit({}, "Again", "--amend")
    assert (repo.path / "../seen").read_text() == "post-commit\n"
    repo.git("hook", "run", "post-merge", "--", "0")
    assert (repo.path / "../seen").read_text() == "post-merge\n"
    assert not (repo.path / "../disabled").exists()
    repo.checkpoint("uninstall")
    assert tree(repo.path) == before


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_no_hook_is_lost_when_another_program_overwrote_ours(repo, script, command):
    script(".git/hooks/post-commit", "echo first")
    repo.checkpoint("install")
    script(".git/hooks/post-commit", "echo second")
    repo.checkpoint(command)
    repo.checkpoint("uninstall")
    assert "second" in (repo.path / ".git/hooks/post-commit").read_text()
    assert "first" in (repo.path / ".git/hooks/post-commit.replaced").read_text()


def test_lines_appended_to_our_hook_run_and_are_kept(hooked):
    hook = hooked.path / ".git/hooks/post-commit"
    for word, command in (("one", "install"), ("two", "uninstall")):
        hook.write_text(f"{hook.read_text()}echo {word} >> ../runs\n")
        hooked.commit({})
        hooked.checkpoint(command)
    hooked.commit({})
    assert (hooked.path / "../runs").read_text().split() == ["one", "one", "two", "one", "two"]


def test_a_linked_work_tree_shares_the_hooks_and_keeps_its_drafts(repo, tmp_path, problems):
    repo.commit(CODE)
    repo.git("worktree", "add", str(tmp_path / "linked"))
    linked = Repository(tmp_path / "linked", repo.env)
    linked.checkpoint("install")
    linked.checkpoint("note", "--gotcha", "only over there")
    repo.commit({"a": "1"})
    assert repo.note()
    assert "only over there" not in str(repo.note())
    assert "only over there" in str(repo.note(linked.commit({"b": "1"})))
    assert problems(linked) == []


def test_a_submodule_gets_hooks_of_its_own(repo, tmp_path):
    library = Repository.create(tmp_path / "library", repo.env)
    library.commit(CODE)
    repo.git("submodule", "add", str(library.path), "library")
    inner = Repository(repo.path / "library", repo.env)
    inner.checkpoint("install")
    inner.commit({"a": "1"})
    repo.commit({})
    assert inner.note()
    assert not repo.note()


def test_hooks_outlive_a_move_and_the_cache_and_need_no_hooks_folder(repo, tmp_path):
    shutil.rmtree(repo.path / ".git/hooks")
    repo.write({"deep/file": ""})
    repo.checkpoint("install", cwd="deep")
    repo.commit({})
    shutil.rmtree(repo.path / ".git/checkpoint")
    repo.path = repo.path.rename(tmp_path / "it's $moved")
    repo.commit(CODE)
    assert repo.note()


def test_a_short_path_is_enough(hooked):
    hooked.commit(CODE, env={"PATH": os.pathsep.join([str(GIT), os.defpath])})
    assert hooked.note()


def test_the_work_tree_cannot_stand_in_for_the_tool(hooked):
    hooked.commit({"checkpoint.py": "open('../ran', 'w')\n"}, env={"PYTHONPATH": "."})
    assert hooked.note()
    assert not (hooked.path / "../ran").exists()


def test_a_failure_is_one_line_and_a_log(hooked):
    hooked.write(
        {
            ".git/refs/notes/checkpoints/in-the-way": hooked.commit(
                {}, env={"GIT_CONFIG_PARAMETERS": "'core.hooksPath=none'"}
            )
            + "\n"
        }
    )
    said = hooked.run("git", "commit", "-q", "--allow-empty", "-m", "Go on").stderr
    assert said.startswith("checkpoint: ")
    assert said.count("\n") == 1
    assert "Traceback" in (hooked.path / ".git/checkpoint/errors.log").read_text()


def test_wrong_calls(repo, remote, tmp_path):
    assert "work tree" in remote.checkpoint("install", status=2).stderr
    assert "hint:" in repo.checkpoint("install", cwd="..", status=2).stderr
    assert "--pre-commit" in repo.checkpoint("install", "--from", "x", status=2).stderr
    assert "no such hook" in repo.checkpoint("hook").stderr
    assert "No hooks" in repo.checkpoint("uninstall").stdout
