import tomllib

import pytest
import yaml

CONFIG = ".pre-commit-config.yaml"
THEIRS = """\
# Our checks.
fail_fast: true
repos:  # in order
    # Style first.
    -   repo: meta
        hooks:
            -   id: identity   # prints

ci: {}
"""
LAYOUTS = {
    "indented": THEIRS,
    "windows": "\ufeff" + THEIRS.replace("\n", "\r\n"),
    "flush": "repos:\n- repo: meta\n  hooks:\n  - id: identity",
    "empty list": "repos: []  # none yet\nfail_fast: true\n",
    "no value": "repos:",
    "comment only": "# nothing yet",
    "empty": "",
    "flow": '{"repos": [{"repo": "meta", "hooks": [{"id": "identity"}]}]}\n',
}


def ids(config):
    return [hook["id"] for item in config["repos"] for hook in item["hooks"]]


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_the_entry_is_added_once_and_taken_out_again(repo, text):
    repo.write({CONFIG: text})
    repo.checkpoint("install", "--pre-commit")
    assert "already" in repo.checkpoint("install", "--pre-commit").stdout
    written = (repo.path / CONFIG).read_bytes()
    assert ids(yaml.safe_load(written)) == ["checkpoint", *["identity"] * ("identity" in text)]
    assert written.count(b"#") == text.count("#")
    assert written.count(b"\r\n") in (0, written.count(b"\n"))
    repo.checkpoint("uninstall")
    assert (repo.path / CONFIG).read_bytes() == text.encode()


def test_the_entry_follows_the_layout_and_pins_the_source(repo, source):
    repo.write({CONFIG: THEIRS})
    done = repo.checkpoint("install", "--pre-commit", "--from", str(source.path))
    entry = f"    -   repo: {source.path}\n        rev: {source.head()}\n"
    entry += "        hooks:\n            -   id: checkpoint\n"
    assert (repo.path / CONFIG).read_text() == THEIRS.replace("    # Style", entry + "    # Style")
    assert "teammate" in done.stderr


def test_a_rev_stays_text(repo):
    repo.checkpoint("install", "--pre-commit", "--from", "https://example.com/checkpoint", "--rev", "1.0")
    assert yaml.safe_load((repo.path / CONFIG).read_text())["repos"][0]["rev"] == "1.0"
    repo.checkpoint("uninstall")
    assert not (repo.path / CONFIG).exists()


def test_preks_own_config_is_used_where_there_is_one(repo):
    text = '# Ours.\n[[repos]]\nrepo = "meta"\nhooks = [{ id = "identity" }]\n'
    repo.write({"prek.toml": text})
    repo.checkpoint("install", "--pre-commit")
    written = (repo.path / "prek.toml").read_text()
    assert written.startswith(text)
    assert ids(tomllib.loads(written)) == ["identity", "checkpoint"]


@pytest.mark.parametrize(
    "content", ["repos: [", "- repo: meta\n", "repos: 3\n", "repos: []\n".encode("utf-16")]
)
def test_a_bad_config_is_named_and_nothing_changes(repo, tree, content):
    repo.write({CONFIG: content})
    before = tree(repo.path)
    assert CONFIG in repo.checkpoint("install", "--pre-commit", status=2).stderr
    assert tree(repo.path) == before


@pytest.mark.parametrize("url", ["no/such/folder", "https://name:word@example.com/checkpoint"])
def test_a_bad_source_is_refused(repo, url):
    assert "hint:" in repo.checkpoint("install", "--pre-commit", "--from", url, status=2).stderr
    assert not (repo.path / CONFIG).exists()
