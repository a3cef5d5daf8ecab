"""What an agent is asked to leave behind."""

import pytest

from checkpoint.agents import observe, shell

AS_AGENT = {"CLAUDECODE": "1"}


@pytest.fixture
def working(agent, shop):
    """An agent that has just edited a file."""
    agent.start()
    agent.edit("1", "2", "plain.py")
    shop.write({"plain.py": "x = 2\n"})
    return agent


def test_a_change_without_a_reason_is_asked_about_once(working):
    assert working.stop(stop_hook_active=True) == ""
    reply = working.send("Stop")
    assert reply["decision"] == "block"
    assert '`checkpoint note --why "..."`' in reply["reason"]
    assert working.stop() == ""


def test_a_commit_with_only_a_subject_is_asked_about(working, shop):
    shop.commit({}, "Double x\n\nCo-Authored-By: Teammate <teammate@example.com>")
    assert "--commit HEAD" in working.stop()


@pytest.mark.parametrize("how", ["draft", "label", "undone"])
def test_no_question_after_a_reason_or_without_a_change(working, shop, how):
    if how == "draft":
        shop.checkpoint("note", "--why", "One was too few", env=AS_AGENT)
    elif how == "label":
        shop.commit({}, "Double x\n\nWhy: One was too few")
    else:
        shop.write({"plain.py": "x = 1\n"})
    assert working.stop() == ""


def test_a_persons_edits_are_not_the_agents(agent, shop):
    agent.start()
    shop.write({"plain.py": "x = 2\n"})
    agent.shell("ls 2>/dev/null")
    assert agent.stop() == ""
    agent.shell("sed -i s/1/2/ plain.py")
    assert "stated no reason" in agent.stop()


def test_a_test_that_failed_and_then_passed_asks_for_the_gotcha(working, shop):
    shop.checkpoint("note", "--why", "One was too few")
    working.shell("pytest -q", "3 passed")
    working.shell("python -m pytest | tail", "1 failed, 2 passed")
    assert working.stop() == ""
    working.shell("pytest -q", "3 passed")
    assert "--gotcha" in (text := working.stop())
    assert "--why" not in text
    assert working.stop() == ""


def test_a_commit_with_hooks_off_is_recorded_with_its_drafts(working, shop):
    shop.checkpoint("note", "--why", "One was too few", env=AS_AGENT)
    shop.git("-c", "core.hooksPath=", "commit", "-qam", "Double x\n\nGotcha: x is read at import")
    assert shop.note() == []
    working.shell("./commit.sh")
    stated = {line["text"]: line["agent"] for line in shop.note() if line["type"] == "entry"}
    assert stated.items() >= {("One was too few", "claude"), ("x is read at import", "claude")}


def test_a_corrected_agent_is_told_to_find_the_cause_and_record_it(agent):
    text = agent.prompt("No, that's wrong: the limit is five")
    assert all(words in text for words in ("do not defend", "Find the cause", "--correction", "--supersedes"))
    assert agent.prompt("No, that's wrong: the limit is five") == ""


def test_an_agents_correction_of_a_person_is_a_conflict_until_a_person_settles_it(agent, shop):
    said = ("--correction", "The gateway makes the key", "--on", "refund.py::issue_refund")
    stated = shop.json("note", *said, "--supersedes", shop.constraint_id, "--commit", "HEAD", env=AS_AGENT)
    successor = stated["entries"][0]["id"]
    shop.checkpoint("feedback", successor, "--confirm", env=AS_AGENT)
    text = agent.read()
    assert text.index("claude for Test Author") < text.index(shop.constraint)
    assert text.count("CONFLICT") == 2
    shop.checkpoint("feedback", successor, "--confirm")
    text = agent.other("two").read()
    assert "The gateway makes the key" in text
    assert shop.constraint not in text
    assert "CONFLICT" not in text


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("No, use cents", True),
        ("That\u2019s not what I asked for", True),
        ("YOU BROKE the build", True),
        ("I told you to keep the key", True),
        ("No tests cover this; add some", False),
        ("Fix the wrong total in the receipt", False),
        ("Stop the worker when the queue is empty", False),
    ],
)
def test_which_prompts_correct(prompt, expected):
    assert observe.corrects(prompt) is expected


@pytest.mark.parametrize(
    ("command", "runner"),
    [
        ("cd web && CI=1 npm run test:unit", "npm"),
        ("timeout 60 .venv/bin/python -m pytest -q 2>&1 | tail", "pytest"),
        ("./gradlew test", "gradlew"),
        ("pip install pytest", ""),
        ("git commit -m 'make test'", ""),
        ("cat <<EOF\nit's\nEOF", ""),
    ],
)
def test_which_commands_run_tests(command, runner):
    assert shell.test_runner(shell.commands(command)) == runner
