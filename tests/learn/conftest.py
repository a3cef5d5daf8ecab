import pytest


@pytest.fixture
def state(repo):
    """Add one entry to HEAD's checkpoint, and return its id."""

    def add(*options, commit="HEAD"):
        return repo.json("note", "--commit", commit, *options)["entries"][0]["id"]

    return add


@pytest.fixture
def shown(repo):
    """An entry as `show` gives it."""
    return lambda id: repo.entries("show", id)[0]


@pytest.fixture
def later(repo):
    """Make an unrelated commit some days after the last."""

    def commit(days):
        repo.clock += days * 86_400
        return repo.commit({"clock.txt": str(repo.clock)})

    return commit
