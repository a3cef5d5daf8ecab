"""Parse one piece of source with tree-sitter and collect its definitions."""

import re
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from checkpoint.symbols import rules
from checkpoint.symbols.languages import LANGUAGES, MAX_NAME, Found

MAX_DEPTH = 200
_READ = 1024
_MAX_ERROR_STEPS = 50  # error recovery takes quadratic time
_BYTES_PER_STEP = 4  # a step is one read or 100 parser operations; real code takes one per 100 bytes or so

# Nodes that add keywords or decorators to the one definition inside them.
_WRAPPERS = {
    *("decorated_definition", "export_statement", "ambient_declaration", "template_declaration"),
    *("lexical_declaration", "variable_declaration", "expression_statement", "declaration_command"),
    *("type_declaration", "const_declaration", "var_declaration"),
}
_LEADERS = ("comment", "attribute_item", "decorator")


class Grammar(NamedTuple):
    language: Language
    rules: dict[str, rules.Rule]
    nested: re.Pattern[bytes] | None


@cache
def load(name: str) -> Grammar:
    entry = LANGUAGES[name]
    module, function = (entry.grammar or f"tree_sitter_{name}:language").split(":")
    table: dict[str, rules.Rule] = {
        **dict.fromkeys(entry.functions.split(), rules.function),
        **dict.fromkeys(entry.types.split(), rules.type_),
        **dict.fromkeys(entry.constants.split(), rules.constant),
        **{node: getattr(rules, rule) for node, rule in (pair.split(":") for pair in entry.rules.split())},
    }
    language = Language(getattr(_binding(module), function)())
    Parser(language)  # rejects a grammar built for another version of tree-sitter
    return Grammar(language, table, re.compile(entry.nested) if entry.nested else None)


def _binding(package: str) -> ModuleType:
    """A grammar's compiled module alone. The package around it takes a tenth of a commit hook to import."""
    found = find_spec(package)
    spec = found and PathFinder.find_spec(f"{package}._binding", found.submodule_search_locations or [])
    if not (spec and spec.loader):
        raise ImportError(f"{package} is not installed")
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


def _tree(source: bytes, language: Language) -> Node | None:
    """Parse `source`, or give up. Work is counted, not timed, so that every machine gives up alike."""
    steps: float = 200 + len(source) // _BYTES_PER_STEP
    errors = 0

    def read(offset: int, _: object) -> bytes:
        nonlocal steps
        steps -= 1
        # A lexer that keeps rescanning reports no progress, so only the end of input stops it.
        return source[offset : offset + _READ] if steps > 0 else b""

    def exhausted(_: int, in_error: bool) -> bool:
        nonlocal steps, errors
        steps -= 1
        errors += in_error
        return steps <= 0 or errors > _MAX_ERROR_STEPS

    try:
        root = Parser(language).parse(read, progress_callback=exhausted).root_node
    except ValueError:
        return None
    if steps <= 0:
        return None
    steps = float("inf")  # Node.text goes on calling read()
    return root


def definitions(source: bytes, name: str) -> tuple[list[Found], bool]:
    """Return the definitions in `source`, and whether it parsed without error."""
    grammar = load(name)
    root = _tree(source, grammar.language)
    if root is None:
        return [], False
    found: list[Found] = []

    def visit(parent: Node, prefix: str, around: str, hint: str, depth: int) -> None:
        local = around not in ("", "type")
        for node in parent.named_children:
            if local and not (
                grammar.nested and grammar.nested.search(source, node.start_byte, node.end_byte)
            ):
                continue
            rule = grammar.rules.get(node.type)
            definition = rule(node, around) if rule else None
            inside = prefix, around, hint
            if definition and definition.name.strip():
                own, kind, own_hint, weak = definition
                full = (("" if kind == "route" else prefix) + " ".join(own.split()))[:MAX_NAME]
                if kind == "scope":
                    inside = full + ".", around or "type", own_hint
                else:
                    found.append((full, kind, *_lines(node, source), hint or own_hint, weak))
                    inside = full + ".", kind, ""
                    if kind != "type" and not grammar.nested:
                        continue
            if depth < MAX_DEPTH and node.named_child_count:
                visit(node, *inside, depth + 1)

    visit(root, "", "", "", 0)
    return found, not root.has_error


def _lines(node: Node, source: bytes) -> tuple[int, int]:
    """Return a definition's first and last line, with the comments and attributes directly above it."""
    while (parent := node.parent) and parent.type in _WRAPPERS:
        if parent.type.endswith("declaration") and rules.child(parent, "(", ","):
            break
        node = parent
    first, start = node.start_point[0], node.start_byte
    while start:
        # Looking up by position finds a comment that the grammar hung on another parent.
        line = source.rfind(b"\n", 0, start) + 1
        above = source[source.rfind(b"\n", 0, max(line - 1, 0)) + 1 : line].rstrip()
        if not above:
            break
        end = source.rfind(b"\n", 0, line - 1) + 1 + len(above)
        leader = _leader(node, end)
        if not leader or source[source.rfind(b"\n", 0, leader.start_byte) + 1 : leader.start_byte].strip():
            break
        first, start = leader.start_point[0], leader.start_byte
    body = source[node.start_byte : node.end_byte].rstrip()
    # A block that only indentation ends can swallow the comments of what follows it.
    while body.endswith(b"*/") and (end := node.start_byte + len(body)):
        comment = node.descendant_for_byte_range(end - 1, end)
        if (
            not comment
            or not comment.type.endswith("comment")
            or comment.start_point[1] > node.start_point[1]
        ):
            break
        body = source[node.start_byte : comment.start_byte].rstrip()
    return first + 1, node.start_point[0] + body.count(b"\n") + 1


def _leader(near: Node, end: int) -> Node | None:
    """Return the comment or attribute that ends at byte `end`, if there is one."""
    while near.start_byte >= end and (parent := near.parent):
        near = parent
    node = near.descendant_for_byte_range(end - 1, end)
    found = None
    while node and node != near:
        if node.type.endswith(_LEADERS):
            found = node
        node = node.parent
    return found
