import pytest

from checkpoint.git.repo import Repo
from checkpoint.git.snapshot import Snapshot
from checkpoint.store import doctrine
from checkpoint.store.config import Config
from checkpoint.store.doctrine import Rule

FOLDER = ".checkpoint/doctrine"
MONEY = """---
date: 2026-03-02
tags: [money, no]
paths: [billing/, '*.sql']
symbols: [Cart.total]
forbid: 'float\\('
---

Amounts are integer cents.
"""
RULE = Rule(
    *("money", f"{FOLDER}/money.md", "Amounts are integer cents.", ("billing/", "*.sql"), ("Cart.total",)),
    *(("money", "no"), "2026-03-02", "", (r"float\(",)),
)


def load(commit=None, **settings):
    with Repo() as repo:
        return doctrine.load(Snapshot(repo, commit), Config(**settings))


@pytest.mark.parametrize(
    "saved",
    [
        MONEY,
        "\ufeff" + MONEY.replace("\n", "\r\n"),
        MONEY.replace("\n", "\r"),
        "\n\n" + MONEY.replace("---\n", "--- \n"),
        MONEY.replace("paths: [billing/, '*.sql']", "Path: billing/, *.sql").replace(
            "[Cart.total]", "Cart.total"
        ),
        MONEY.replace("[billing/, '*.sql']", "\n  - billing/\n  - *.sql"),
        MONEY.replace("date:", "title: Money\ndate:"),
        doctrine.dump(RULE),
    ],
)
def test_files_as_people_save_them(inside, saved):
    inside.write({RULE.path: saved})
    assert load() == ([RULE], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("---\npaths: a\nRule", "no closing"),
        ("---\ntags: a\npaths: [a\n---\nRule", "not YAML at line 3"),
        ("---\n- a\n---\nRule", "key: value"),
        ("---\npaths: {a: b}\n---\nRule", "`paths` must be"),
        ("---\nforbid: '('\n---\nRule", "not a regular expression"),
        ("---\nforbid: {qeury: a}\n---\nRule", "not `qeury`"),
        ("---\npahts: a\n---\nRule", "`paths`"),
        ("---\npaths: a\n---\n", "no text"),
        ("Règle".encode("latin-1"), "UTF-8"),
        pytest.param("a" * (doctrine.MAX_BYTES + 1), "limit", id="large"),
        pytest.param("---\npaths: " + "[" * 5000 + "\n---\nRule", "not YAML", id="deep"),
    ],
)
def test_a_bad_file_is_named_and_the_others_load(inside, content, cause):
    inside.write({f"{FOLDER}/bad.md": content, RULE.path: MONEY})
    rules, [gap] = load()
    assert rules == [RULE]
    assert f"{FOLDER}/bad.md" in gap.message
    assert cause in gap.message


def test_a_commit_and_a_configured_folder(inside):
    first = inside.commit({"rules/a.md": "Old rule.\n", "rules/README.md": "About.", "rules/b.png": "x"})
    inside.write({"rules/a.md": "New rule.\n"})
    assert load(first, doctrine_folder="./rules/") == ([Rule("a", "rules/a.md", "Old rule.")], [])
    assert "outside" in load(doctrine_folder="../rules")[1][0].message


@pytest.mark.parametrize(
    "matter", ["query: (call) @c", "forbid: {query: (call) @c}", "forbid:\n- query: (call) @c"]
)
def test_queries(matter):
    rule = doctrine.parse("a.md", f"---\n{matter}\n---\nRule".encode())
    assert (rule.forbid, rule.query) == ((), ("(call) @c",))


def test_scope():
    assert Rule("a", "a.md", "Rule").applies("any.py", [])
    assert RULE.applies("billing/refund.py", [])
    assert RULE.applies("shop.java", ["Outer.Cart.total(int)"])
    assert not RULE.applies("shop.py", ["Cart.totals", "Order.total"])
    placed = Rule("a", "a.md", "Rule", symbols=("shop.py::Cart",))
    assert placed.applies("shop.py", ["Cart.add"])
    assert not placed.applies("other.py", ["Cart"])
    assert not placed.applies("old/shop.py", ["Cart"])
