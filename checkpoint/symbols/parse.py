"""Turn the bytes of a file into its symbols."""

import re

from checkpoint.model import Symbol

MAX_NAME = 200

# Name, kind, first line, last line, a hint that tells namesakes apart, and whether it only declares.
Found = tuple[str, str, int, int, str, bool]


class GrammarError(Exception):
    """A language's grammar cannot be loaded."""


def parse(source: bytes, language: str) -> list[Symbol]:
    """Return the symbols of a file, outermost first and in file order, each under a name of its own."""
    source = source.removeprefix(b"\xef\xbb\xbf")
    if b"\r" in source:
        source = source.replace(b"\r\n", b"\n")
    if not source.endswith(b"\n"):
        source += b"\n"
    if source.startswith(b"<<<<<<<") or (b"\n<<<<<<<" in source):
        source = re.sub(rb"(?m)^(?:[<>|]{7}(?: .*)?|={7})$", b"", source)
    found = _find(source, language)
    if len({each[0] for each in found}) < len(found):
        found = _distinguish(found)
    symbols = [Symbol._make(each[:4]) for each in found]
    symbols.sort(key=lambda symbol: (symbol.first, -symbol.last))
    return symbols


def _find(source: bytes, language: str) -> list[Found]:
    if language == "markdown":
        from checkpoint.symbols.markdown import headings

        return headings(source, MAX_NAME)
    try:
        from checkpoint.symbols import pieces, walk

        walk.load(language)
    except (ImportError, AttributeError, OSError, TypeError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise GrammarError(f"the {language} grammar cannot be loaded: {cause}") from error
    return pieces.outline(source, language)


def _distinguish(found: list[Found]) -> list[Found]:
    """Drop declarations of what the file defines, and give the remaining namesakes a suffix each."""
    groups: dict[str, list[Found]] = {}
    for each in found:
        groups.setdefault(each[0], []).append(each)
    result = []
    taken = set(groups)
    for name, group in groups.items():
        if len(group) > 1:
            group = sorted([each for each in group if not each[5]] or group, key=lambda each: each[2])
        if len(group) == 1:
            result.append(group[0])
            continue
        hints = [re.sub(r"[\s()]", "", each[4])[:MAX_NAME] for each in group]
        alike = len(set(hints)) == 1
        number = 1
        for index, (each, hint) in enumerate(zip(group, hints, strict=True)):
            unique = name if alike else f"{name}({hint})"
            while unique in taken and (index or not alike):
                number += 1
                unique = f"{name}({number})"
            taken.add(unique)
            result.append((unique, *each[1:]))
    return result
