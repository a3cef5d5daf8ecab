import pytest

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"
SAID = (
    "--goal",
    "Retry refunds",
    "--done",
    "Added the key",
    "--next",
    "Cover timeouts",
    "--failed",
    "A lock",
)


@pytest.fixture
def pair(shop):
    """Two clones of one remote, on the same branch."""
    shop.clone("remote.git", "--bare")
    shop.git("remote", "add", "origin", "../remote.git")
    shop.git("switch", "-qc", "feature/retry")
    shop.git("push", "-q", "origin", "feature/retry")
    teammate = shop.clone("teammate")
    teammate.git("remote", "set-url", "origin", "../remote.git")
    return shop, teammate


def sync(*repos):
    for repo in repos:
        repo.checkpoint("sync")


def stored(repo):
    return repo.git("log", "-p", "refs/notes/checkpoints")


def test_a_teammate_resumes_after_a_sync_and_uncommitted_work_is_only_named(pair):
    mine, theirs = pair
    mine.write(
        {"refund.py": mine.source.replace("save_key", "private_idea"), "new.txt": "x\n", "plain.py": None}
    )
    mine.checkpoint("note", "--gotcha", "Keys expire")
    assert "--patch" in mine.checkpoint("handoff", *SAID, env={"CLAUDECODE": "1"}).stderr
    assert "not been fetched" in theirs.checkpoint("resume").stdout
    sync(mine, theirs)
    (found,) = theirs.json("resume")["handoffs"]
    assert (found["goal"], found["agent"], found["at"]) == ("Retry refunds", "claude", mine.head())
    assert (found["done"], found["next"], found["failed"]) == (
        ["Added the key"],
        ["Cover timeouts"],
        ["A lock"],
    )
    changed = ["added new.txt", "deleted plain.py", "modified refund.py (issue_refund)"]
    assert found["uncommitted"] == [*changed, "draft gotcha: Keys expire"]
    assert "private_idea" not in stored(mine)
    assert "only in the work tree where it was written" in theirs.checkpoint("resume").stdout
    theirs.checkpoint("resume", "--apply", status=1)
    theirs.git("switch", "-qc", "other")
    assert "These have one: feature/retry" in theirs.checkpoint("resume").stdout


def test_a_patch_travels_on_request_and_one_purge_erases_it(pair):
    mine, theirs = pair
    work = {
        "refund.py": mine.source.replace("save_key", "private_idea"),
        "é new/long.txt": "a line\r\n" * 5000 + "no end",
        "empty": "",
    }
    mine.write({**work, "plain.py": None})
    mine.git("add", "refund.py")
    mine.git("config", "diff.noprefix", "true")
    (found,) = mine.json("handoff", *SAID, "--patch")["handoffs"]
    sync(mine, theirs)
    assert "+    key = private_idea" in theirs.checkpoint("resume", "--patch").stdout
    assert theirs.git("status", "--porcelain") == ""
    theirs.checkpoint("resume", "--apply")
    assert {name: (theirs.path / name).read_bytes().decode() for name in work} == work
    assert not (theirs.path / "plain.py").exists()
    assert "does not apply" in theirs.checkpoint("resume", "--apply", status=1).stderr
    mine.checkpoint("forget", found["id"], "--purge", "--yes")
    assert "private_idea" not in stored(mine)
    assert mine.json("resume")["handoffs"] == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [(f"token = '{TOKEN}'\n", "credential"), (b"\0\1", "not UTF-8"), ("line\n" * 50_000, "over 200,000")],
    ids=["credential", "binary", "large"],
)
def test_a_patch_that_cannot_be_carried_stores_nothing(shop, content, cause):
    shop.write({"new.py": content})
    assert cause in shop.checkpoint("handoff", *SAID, "--patch", status=2).stderr
    assert shop.json("resume")["handoffs"] == []


def test_a_new_handoff_replaces_the_old_and_close_ends_it(shop):
    shop.checkpoint("handoff", *SAID)
    assert "masked" in shop.checkpoint("handoff", "--next", f"Use {TOKEN}\nGoal: another").stderr
    (found,) = shop.json("resume")["handoffs"]
    assert (found["goal"], found["done"]) == ("Retry refunds", [])
    assert TOKEN not in stored(shop)
    shop.commit({"plain.py": "x = 2\n"}, "Double x", "--amend")
    assert "HEAD does not hold its commit" in shop.checkpoint("resume").stdout
    assert shop.json("context", "plain.py")["complete"]
    shop.checkpoint("handoff", "--close")
    assert shop.json("resume")["handoffs"] == []


def test_handoffs_written_side_by_side_both_show_until_the_next(pair):
    for repo in pair:
        repo.checkpoint("handoff", "--goal", repo.path.name)
    sync(*pair, pair[0])
    assert [found["goal"] for found in pair[0].json("resume")["handoffs"]] == ["teammate", "repo"]
    pair[0].checkpoint("handoff", "--goal", "both")
    assert len(pair[0].json("resume")["handoffs"]) == 1


def test_before_the_first_commit(repo):
    repo.write({"a.py": "def f(): ...\n"})
    (found,) = repo.json("handoff", "--goal", "Start", "--patch")["handoffs"]
    assert (found["at"], found["uncommitted"]) == (None, ["added a.py (f)"])


def test_wrong_calls(shop):
    calls = {
        (): "nothing to hand off",
        ("--next", "x"): "needs a goal",
        ("--goal", " "): "empty",
        ("--goal", "x " * 9000): "limit",
        ("--close", "--goal", "x"): "no text",
    }
    for arguments, cause in calls.items():
        assert cause in shop.checkpoint("handoff", *arguments, status=2).stderr
    shop.git("switch", "-q", "--detach")
    assert "no branch" in shop.checkpoint("resume", status=2).stderr
