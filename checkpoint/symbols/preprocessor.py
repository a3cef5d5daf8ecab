"""Cope with the C preprocessor without running it."""

import re

_CONDITIONAL = re.compile(rb"\n#ifndef (\w+)\n#\s*define \1(?=\n)|\n[ \t]*#[ \t]*(if|el|endif)(?:.*\\\n)*.*")
_BODY = re.compile(rb"(\)\n\{|= \{)((?:\n(?![{}]).*+(?<!= \{))++)(?=\n\})")
_NOT_CODE = re.compile(rb"""/\*(?s:.*?)(\*/|\Z)|//.*|"(?:\\[\s\S]|[^"\\\n])*+("?)|'(?:\\.|[^'\\\n])'""")


def balanced(source: bytes) -> bool:
    """Tell whether all brackets, strings and comments close, so that any parse error is a macro's."""
    code = _NOT_CODE.sub(lambda match: b"{" if b"" in match.groups() else b"", source)
    return b"*/" not in code and all(
        block.count(left) == block.count(right)
        for block in code.replace(b"\n}", b"}\0").split(b"\0")
        for left, right in (b"{}", b"()", b"[]")
    )


def simplified(source: bytes, *, bodies: bool) -> bytes:
    """Return `source`, line for line, without what would mislead or slow the grammar."""
    source = _without_conditionals(source if bodies else _without_bodies(source))
    # The end of a namespace or of `extern "C"` may come long after its start.
    surplus = source.count(b"}") - source.count(b"{")
    if surplus > 0 and not balanced(source):
        return b"\n".join(source.rsplit(b"\n}", surplus))
    return source


def _without_conditionals(source: bytes) -> bytes:
    """Blank out `#if` lines and include guards, since a conditional may close in another piece.

    All branches stay, but for an `#else` branch that is only part of a statement: the first supplies it.
    """
    source = b"\n" + source
    parts = []
    start, alternative = 0, False
    for match in _CONDITIONAL.finditer(source):
        branch = source[start : match.start()]
        parts += [_blank(branch) if alternative and _is_fragment(branch) else branch, _blank(match[0])]
        start, alternative = match.end(), match[2] == b"el"
    return b"".join([*parts, source[start:]])[1:]


def _without_bodies(source: bytes) -> bytes:
    """Blank out the bodies of top-level functions and tables: most of the text, and most of the macros."""
    return _BODY.sub(lambda match: match[1] + _blank(match[2]) if balanced(match[2]) else match[0], source)


def _is_fragment(branch: bytes) -> bool:
    return not balanced(branch) or (branch.rstrip().endswith(b")") and b"#" not in branch)


def _blank(text: bytes) -> bytes:
    return b"\n" * text.count(b"\n")
