"""The tool as a user gets it: in an environment of its own, away from this checkout."""

import sys

import pytest
import yaml


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job(repo, source, downloads, tmp_path, form):
    venv = tmp_path / "an environment"
    repo.run(sys.executable, "-m", "venv", "--without-pip", str(venv))
    pip = (sys.executable, "-m", "pip", "--quiet")
    url = "https://example.com/checkpoint"
    repo.git("config", "--global", f"url.{source.path.as_uri()}.insteadOf", url)
    package = f"git+{url}"
    if form == "wheel":
        repo.run(*pip, "wheel", "--no-deps", "--wheel-dir", str(tmp_path), str(source.path), env=downloads)
        package = str(next(tmp_path.glob("*.whl")))
    repo.run(*pip, "--python", str(venv), "install", "--no-compile", package, env=downloads)
    checkpoint = str(venv / "bin/checkpoint")

    repo.run(checkpoint, "install")
    assert str(venv) in (repo.path / ".git/checkpoint-hook").read_text()
    repo.commit({"net.py": "def retry():\n    return 1\n"}, "Add retry\n\nConstraint: never retry a POST")
    assert repo.note()
    repo.git("mv", "net.py", "client.py")
    repo.commit({})
    assert "never retry a POST" in repo.run(checkpoint, "context", "client.py::retry").stdout
    repo.run(checkpoint, "doctor")

    repo.run(checkpoint, "install", "--pre-commit")
    [entry] = yaml.safe_load((repo.path / ".pre-commit-config.yaml").read_text())["repos"]
    assert (entry["repo"], entry.get("rev")) == ((url, source.head()) if form == "git" else ("local", None))
