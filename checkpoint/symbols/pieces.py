"""Cut source into pieces that parse alone, and remember what each piece holds.

Consecutive versions of a file share nearly all their pieces, and a syntax error stays in its own.
Cuts are guessed from layout and checked by the parser: a piece that does not parse is joined to later
ones until it does. The members of a large class are parsed one by one, each between the class's opening
and closing lines. Every decision depends on the text alone, so the memo never changes a result.
"""

import re
from bisect import bisect_left
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from checkpoint.symbols.languages import LANGUAGES
from checkpoint.symbols.walk import Found, definitions

LARGE = 6000  # bytes; a longer piece is cut into members
MAX_LEVELS = 6  # of members inside members
JOIN_EFFORT = 4  # joining may parse this many times the length of the text

_START = (
    rb"(?!(?:else|elif|elsif|except|finally|catch|rescue|ensure|when|end|fi|done|esac)\b|\w+:\s*\n)"
    rb"(?:[\w@$\[~\x80-\xff]|/\*)"
)
_COMMENT = rb"[ \t]*+(?:(?:#|//|--).*+)?\n"
_LEADER = re.compile(rb"\s*(?:[@#\[]|/[/*]|\*|--|template\b)")
_DIRECTIVE = re.compile(rb"\n[ \t]*#[ \t]*(?:if|el|endif)(?:.*\\\n)*.*")


class Frame(NamedTuple):
    """What surrounds a piece when it is parsed."""

    language: str
    head: bytes
    tail: bytes = b""
    indent: bytes = b""
    level: int = 0


class Outline(NamedTuple):
    found: list[Found]  # lines count from the start of the piece
    sound: bool
    lines: int


def outline(source: bytes, language: str) -> list[Found]:
    opening = LANGUAGES[language].opening
    frame = Frame(language, opening)
    # A PHP file starts outside code, but its later pieces start inside.
    return _sequence(frame, _paragraphs(b"?>" + source if opening else source, b"")).found


@lru_cache(64)
def _gap(indent: bytes) -> re.Pattern[bytes]:
    blank = rb"\n[ \t]*+\n" if indent else rb"\n\n"
    return re.compile(rb"%s(?=(?=%s\S)(?:%s){0,60}+%s%s)" % (blank, indent, _COMMENT, indent, _START))


def _paragraphs(text: bytes, indent: bytes) -> list[bytes]:
    """Cut after each blank line that is followed by a statement at `indent`."""
    cuts = [0, *(gap.end() for gap in _gap(indent).finditer(text))]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def _statements(text: bytes, indent: bytes) -> list[bytes]:
    """Cut before each statement at `indent`, or before the comments and decorators that lead to it."""
    starts = re.compile(rb"%s(?:%s|#|//|--)" % (indent, _START))
    parts: list[list[bytes]] = [[]]
    led = True
    for line in re.findall(rb".*\n|.+", text):
        if not led and starts.match(line):
            parts.append([])
        parts[-1].append(line)
        led = bool(_LEADER.match(line))
    return [b"".join(part) for part in parts]


def _sequence(frame: Frame, parts: list[bytes]) -> Outline:
    outlines = [_piece(frame, part) for part in parts]
    broken = [index for index, piece in enumerate(outlines) if not piece.sound]
    effort = JOIN_EFFORT * sum(map(len, parts)) + LARGE if broken else 0
    found: list[Found] = []
    sound, lines, done = True, 0, 0
    for index, piece in enumerate(outlines):
        if index < done:
            continue
        if not piece.sound:
            for last in _partners(index, broken, len(parts)):
                if effort <= 0:
                    break
                text = b"".join(parts[index : last + 1])
                effort -= len(text)
                if (joined := _piece(frame, text)).sound:
                    piece, done = joined, last + 1
                    break
            if not piece.sound:
                piece, sound = _salvage(frame, parts[index]), False
        for name, kind, first, end, hint, weak in piece.found:
            found.append((name, kind, first + lines, end + lines, hint, weak))
        lines += piece.lines
    return Outline(found, sound, lines)


def _partners(index: int, broken: list[int], count: int) -> list[int]:
    """Return the pieces that may close what piece `index` leaves open. Such a piece rarely parses either."""
    at = bisect_left(broken, index)
    steps = (1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 256)
    later = {broken[min(at + step, len(broken) - 1)] for step in steps}
    return sorted((later | {min(index + 1, count - 1)}) - {index})


@lru_cache(4096)
def _piece(frame: Frame, text: bytes) -> Outline:
    members = _members(frame, text) if len(text) > LARGE else None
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
    indents = re.findall(rb"\n(%s[ \t]++)(?!(?:public|protected|private):)[\w@]" % frame.indent, text)
    if not indents or frame.level >= MAX_LEVELS:
        return None
    indent = min(indents, key=len)
    end = text.find(b"\n", text.rfind(b"\n" + indent) + 1) + 1 or len(text)
    closing = text[end:]
    for match in islice(re.finditer(rb"\n(?=%s\S)" % indent, text), 4):
        opening, body = text[: match.end()], text[match.end() : end]
        if (
            shell := _piece(frame, opening + closing) if len(opening + closing) <= LARGE else None
        ) and shell.sound:
            break
    else:
        return None
    if re.search(rb"\n[ \t]{0,%d}+(?!(?:public|protected|private):)[\w@})]" % (len(indent) - 1), body):
        return None
    head = re.sub(rb"\A(?:\s*+(?:/\*(?s:.*?)\*/|(?:#|//).*)\n)+", b"", opening)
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
    return Outline(found, members.sound, shell.lines + members.lines)


def _parse(frame: Frame, text: bytes) -> Outline:
    source = frame.head + text + frame.tail
    macros = LANGUAGES[frame.language].macros
    if macros:
        # A conditional may open in one piece and close in another, so the grammar sees every branch.
        source = _DIRECTIVE.sub(lambda match: b"\n" * match[0].count(b"\n"), b"\n" + source)[1:]
    found, sound = definitions(source, frame.language)
    above, lines = frame.head.count(b"\n"), text.count(b"\n")
    own = [
        (name, kind, max(first - above, 1), min(last - above, lines), hint, weak)
        for name, kind, first, last, hint, weak in found
        if above < first <= above + lines
    ]
    return Outline(own, sound or (macros and _balanced(text)), lines)


def _balanced(text: bytes) -> bool:
    code = re.sub(rb"""(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", b"", text)
    return (
        b"/*" not in code
        and b"*/" not in code
        and all(code.count(a) == code.count(b) for a, b in (b"{}", b"()"))
    )
