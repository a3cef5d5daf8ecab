"""Cut source into pieces that parse alone, and remember what each piece holds.

Consecutive versions of a file share nearly all their pieces, and a syntax error stays in its own.
Cuts are guessed from layout and checked by the parser: a piece that does not parse is joined to later
ones until it does. The members of a large class are parsed one by one, each between the class's opening
and closing lines. Every decision depends on the text alone, so the memo never changes a result.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from checkpoint.symbols.languages import LANGUAGES, Found
from checkpoint.symbols.preprocessor import balanced, simplified
from checkpoint.symbols.walk import definitions

LARGE = 6000  # bytes; a longer piece is cut into members
MAX_LEVELS = 6  # of members inside members
MAX_HEADER = 24  # indented lines that may come before the first member
HOPELESS = 30  # pieces
JOIN_EFFORT = 8  # joining may parse this many times the length of the text

_START = (
    rb"(?!(?:else|elif|elsif|except|finally|catch|rescue|ensure|when|end|fi|done|esac)\b|\w+:\s*\n)"
    rb"(?:[\w@$\[~\x80-\xff]|/\*)"
)
_COMMENT = rb"[ \t]*+(?:(?:#|//|--).*+)?\n"
_CLOSER = rb"""\n%s(?:[})\]'"]|end\b|fi\b|done\b|esac\b)|"{3}|'{3}|`|\]\]|"#"""
_PREAMBLE = re.compile(rb"(?:\s*+(?:/\*(?s:.*?)\*/|(?:#|//).*)\n)++")
_LEADER = re.compile(rb"\s*(?:[@#\[]|/[/*]|\*|--|template\b)")


class Frame(NamedTuple):
    """What surrounds a piece when it is parsed."""

    language: str
    head: bytes
    tail: bytes = b""
    indent: bytes = b""
    level: int = 0


class Outline(NamedTuple):
    found: list[Found]  # in file order; lines count from the start of the piece
    sound: bool
    lines: int


def outline(source: bytes, language: str) -> list[Found]:
    opening = LANGUAGES[language].opening
    frame = Frame(language, opening)
    # A PHP file starts outside code, but its later pieces start inside.
    return _sequence(frame, _paragraphs(b"?>" + source if opening else source, b"")).found


@lru_cache(64)
def _before_statement(gap: bytes, indent: bytes) -> re.Pattern[bytes]:
    """Match `gap` where a statement at `indent` follows, perhaps after some comments."""
    return re.compile(rb"%s(?=(?=%s\S)(?:%s){0,60}+%s%s)" % (gap, indent, _COMMENT, indent, _START))


def _cut(text: bytes, cuts: list[int]) -> list[bytes]:
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def _paragraphs(text: bytes, indent: bytes) -> list[bytes]:
    """Cut after each blank line that comes before a statement."""
    gaps = _before_statement(rb"\n[ \t]*+\n" if indent else rb"\n\n", indent).finditer(text)
    return _cut(text, [gap.end() for gap in gaps])


def _statements(text: bytes, indent: bytes) -> list[bytes]:
    """Cut before each statement, or before the comments and decorators that lead to it."""
    ends = _before_statement(rb"(?m)^.*+\n", indent).finditer(text)
    return _cut(text, [line.end() for line in ends if not _LEADER.match(line[0])])


def _sequence(frame: Frame, parts: list[bytes]) -> Outline:
    outlines = [_piece(frame, part) for part in parts]
    sound = all(piece.sound for piece in outlines)
    # Where most pieces fail, the text is another language, and joining them would only cost time.
    if not sound and sum(not piece.sound for piece in outlines) <= max(len(parts) // 2, HOPELESS):
        outlines = list(_mended(frame, parts, outlines))
        sound = all(piece.sound for piece in outlines)
    found: list[Found] = []
    lines = 0
    for own, _, length in outlines:
        for name, kind, first, last, hint, weak in own:
            found.append((name, kind, first + lines, last + lines, hint, weak))
        lines += length
    return Outline(found, sound, lines)


def _mended(frame: Frame, parts: list[bytes], outlines: list[Outline]) -> Iterator[Outline]:
    """Join each unsound piece to the later one that closes what it left open, or else salvage it."""
    closing = [index for index, part in enumerate(parts) if len(part) > LARGE or _closes(frame.indent, part)]
    broken = [index for index, piece in enumerate(outlines) if not piece.sound]
    likely = [index for index in closing if not outlines[index].sound]
    effort = JOIN_EFFORT * sum(map(len, parts)) + LARGE
    index = 0
    while index < len(parts):
        piece = outlines[index]
        if not piece.sound:
            partners = {min(index + 1, len(parts) - 1), *_after(index, closing, (1, 2, 3))}
            partners.update(
                _after(index, broken, (1, 2)), _after(index, likely, (1, 2, 3, 4, 6, 8, 16, 64, 512))
            )
            for last in sorted(partners):
                if last > index and effort > 0:
                    text = b"".join(parts[index : last + 1])
                    effort -= len(text)
                    if (piece := _piece(frame, text)).sound:
                        index = last
                        break
            else:
                piece = _salvage(frame, parts[index])._replace(sound=False)
        yield piece
        index += 1


@lru_cache(2048)
def _closes(indent: bytes, text: bytes) -> bool:
    """Whether a piece may hold the end of a block or string that an earlier one began."""
    return bool(re.search(_CLOSER % indent, text))


def _after(index: int, indexes: list[int], steps: tuple[int, ...]) -> list[int]:
    at = bisect_right(indexes, index) - 1
    return [indexes[min(at + step, len(indexes) - 1)] for step in steps if indexes]


def _piece(frame: Frame, text: bytes) -> Outline:
    # Two memos, so that their memory has a bound in bytes too.
    return _small(frame, text) if len(text) <= LARGE else _large(frame, text)


@lru_cache(8192)
def _small(frame: Frame, text: bytes) -> Outline:
    return _parse(frame, text)


@lru_cache(256)
def _large(frame: Frame, text: bytes) -> Outline:
    members = _members(frame, text)
    return members if members and members.sound else _parse(frame, text)


@lru_cache(256)
def _salvage(frame: Frame, text: bytes) -> Outline:
    """Cut a piece with a syntax error as finely as its layout allows."""
    parts = _statements(text, frame.indent)
    if len(parts) > 1:
        return _sequence(frame, parts)
    return _members(frame, text) or _piece(frame, text)


def _members(frame: Frame, text: bytes) -> Outline | None:
    """Read `text` as opening lines, indented members and closing lines, if that is its layout."""
    if frame.level >= MAX_LEVELS:
        return None
    preamble = _PREAMBLE.match(text)
    code = preamble.end() if preamble else 0
    indented = re.compile(rb"\n(?=(%s[ \t]++)(?!\*|public:|protected:|private:)\S)" % frame.indent)
    # The first indented lines may only continue the header.
    for match in islice(indented.finditer(text, code), MAX_HEADER):
        indent = match[1]
        end = text.index(b"\n", text.rindex(b"\n" + indent) + 1) + 1
        opening, body, closing = text[: match.end()], text[match.end() : end], text[end:]
        if len(opening) - code + len(closing) > LARGE:
            return None
        opened = b"{" in opening[code:] or b"}" not in closing
        if opened and (shell := _small(frame, opening + closing)).sound:
            break
    else:
        return None
    if re.search(rb"\n%s(?!\w+:\s*\n)[\w@})]" % frame.indent, body):
        return None
    head = opening[code:]
    inner = Frame(frame.language, frame.head + head, closing + frame.tail, indent, frame.level + 1)
    members = _sequence(inner, _paragraphs(body, indent))
    above = opening.count(b"\n")
    # Where indentation alone ends a block, the empty shell ends on its last opening line.
    edge = opening.rstrip().count(b"\n") + 1
    bottom = above + body.rstrip().count(b"\n") + 1
    found = [(n, k, first + above, last + above, h, w) for n, k, first, last, h, w in members.found]
    for name, kind, first, last, hint, weak in shell.found:
        last = last + members.lines if last > above else bottom if last >= edge else last
        found.append((name, kind, first + members.lines if first > above else first, last, hint, weak))
    return Outline(_ordered(found), members.sound, shell.lines + members.lines)


def _parse(frame: Frame, text: bytes) -> Outline:
    language = LANGUAGES[frame.language]
    source = frame.head + text + frame.tail
    for pattern, replacement in language.respell:
        source = re.sub(pattern, replacement, source)
    if language.macros:
        source = simplified(source, bodies=bool(language.nested))
    found, sound = definitions(source, frame.language)
    above, lines = frame.head.count(b"\n"), text.count(b"\n")
    own = [
        (name, kind, first - above, min(last - above, lines), hint, weak)
        for name, kind, first, last, hint, weak in found
        if above < first <= above + lines
    ]
    sound = sound or (language.macros and balanced(source))
    return Outline(_ordered(own), sound, lines)


def _ordered(found: list[Found]) -> list[Found]:
    return sorted(found, key=lambda each: (each[2], -each[3]))
