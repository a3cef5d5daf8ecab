"""Each language's fixture gives the symbols listed beside it, however the file is encoded."""

import subprocess
import sys
from pathlib import Path

import pytest

from checkpoint.model import Symbol
from checkpoint.symbols import walk
from checkpoint.symbols.languages import LANGUAGES, MAX_NAME, language_of
from checkpoint.symbols.parse import GrammarError, parse

FIXTURES = Path(__file__).parent / "fixtures"


def fixture(language):
    (path,) = (path for path in FIXTURES.glob(f"{language}.*") if language_of(path.name) == language)
    return path.read_bytes()


def names(source, language):
    return [symbol.name for symbol in parse(source.encode(), language)]


@pytest.mark.parametrize("language", LANGUAGES)
def test_fixture_gives_the_listed_symbols(language):
    listed = [f"{s.first}-{s.last} {s.kind} {s.name}" for s in parse(fixture(language), language)]
    assert listed == (FIXTURES / f"{language}.symbols").read_text().splitlines()


@pytest.mark.parametrize("language", LANGUAGES)
def test_encoding_changes_no_symbol(language):
    source = fixture(language)
    expected = parse(source, language)
    assert parse(b"\xef\xbb\xbf" + source, language) == expected
    assert parse(source.replace(b"\n", b"\r\n"), language) == expected
    assert parse(source.rstrip(), language) == expected
    for word in ("\N{SHOPPING TROLLEY}".encode(), "caf\xe9".encode("latin-1")):
        commented = source.replace(b"A cart", b"A " + word).replace(b"Adds up", b"Adds " + word)
        assert parse(commented, language) == expected


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("src/App.PY", "python"),
        ("lib/Rakefile", "ruby"),
        ("a.d.ts", "typescript"),
        ("a.h", "cpp"),
        ("a.py/README", None),
        ("py", None),
    ],
)
def test_language_follows_the_file_name(path, language):
    assert language_of(path) == language


def test_header_may_hold_c():
    assert parse(fixture("c"), language_of("cart.h")) == parse(fixture("c"), "c")


def test_suffix_never_collides_with_a_real_name():
    assert names("# A\n# A\n# A(2)\n", "markdown") == ["A", "A(3)", "A(2)"]


def test_names_are_capped_and_decoded():
    assert names(f"def {'x' * 999}(): ...", "python") == ["x" * MAX_NAME]
    assert parse(b"# caf\xe9\n", "markdown") == [Symbol("caf\ufffd", "heading", 1, 1)]


def test_binary_file_has_no_symbols():
    assert parse(b"def f(): ...\n\0", "python") == []


def test_broken_grammar_fails_only_its_language(monkeypatch):
    monkeypatch.setitem(sys.modules, "tree_sitter_lua", None)
    walk.load.cache_clear()
    with pytest.raises(GrammarError, match=r"^the lua grammar cannot be loaded: .*tree_sitter_lua.*$"):
        parse(fixture("lua"), "lua")
    assert names("def f(): ...", "python") == ["f"]


def test_grammars_load_on_first_use():
    script = """
import sys
from checkpoint.symbols.parse import parse
assert "tree_sitter" not in sys.modules
parse(b"def f(): ...", "python")
from checkpoint.symbols.walk import load
assert load.cache_info().currsize == 1
assert "importlib.resources" not in sys.modules, "the package around a grammar is slow to import"
"""
    subprocess.run([sys.executable, "-c", script], check=True)
