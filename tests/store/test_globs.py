import pytest

from checkpoint.store.globs import matches

PATHS = ["a.py", "src/a.py", "src/x/b.py", "src/x/y/c.txt", "lib/src/d.py", "docs/src", "b1.c", ".env"]


@pytest.mark.parametrize(
    "patterns",
    [
        *("*.py", "src", "src/", "/src", "/a.py", "src/*.py", "src/**", "src/**/*.py", "**/x", "src/*/"),
        *("**", "*", "b[0-9].c", "b[^0].?", "A.py"),
        "*.py\n!src/a.py",
    ],
)
def test_patterns_mean_what_they_mean_to_git(repo, patterns):
    repo.git("config", "core.ignoreCase", "false")
    repo.write(dict.fromkeys(PATHS, "") | {".git/info/exclude": patterns})
    ignored = repo.git("check-ignore", *PATHS, status=None).split()
    assert [path for path in PATHS if matches(path, patterns.split())] == ignored


def test_a_folder_and_a_leading_dot():
    assert matches("src/", ["src/"])
    assert matches("src/a.py", ["./src"])
    assert matches("src/a.py", ["./"])
    assert not matches("src/a.py", ["", "lib/"])
