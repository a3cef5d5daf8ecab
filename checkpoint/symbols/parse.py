"""Turn the bytes of a file into its symbols."""

import re
from collections import Counter

from checkpoint.model import Symbol
from checkpoint.symbols.generated import is_binary
from checkpoint.symbols.languages import MAX_NAME, Found


class GrammarError(Exception):
    """A language's grammar cannot be loaded."""


def parse(source: bytes, language: str) -> list[Symbol]:
    """Return the symbols of a file, outermost first and in file order, each under a name of its own."""
    if is_binary(source):
        return []
    source = source.removeprefix(b"\xef\xbb\xbf")
    if b"\r" in source:
        source = source.replace(b"\r\n", b"\n")
    if not source.endswith(b"\n"):
        source += b"\n"
    if b"<<<<<<<" in source:
        source = re.sub(rb"(?m)^(?:[<>|]{7}(?: .*)?|={7})$", b"", source)
    # The constructor of a NamedTuple is written in Python, and this is the hottest loop of a backfill.
    return [tuple.__new__(Symbol, each[:4]) for each in _distinguish(_find(source, language))]


def _find(source: bytes, language: str) -> list[Found]:
    if language == "markdown":
        from checkpoint.symbols.markdown import headings

        return headings(source)
    try:
        from checkpoint.symbols import pieces, walk

        walk.load(language)
    except (ImportError, AttributeError, OSError, TypeError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise GrammarError(f"the {language} grammar cannot be loaded: {cause}") from error
    return pieces.outline(source, language)


def _distinguish(found: list[Found]) -> list[Found]:
    """Drop declarations of what the file defines, and give the remaining namesakes a suffix each."""
    counts = Counter([each[0] for each in found])
    if len(counts) == len(found):
        return found
    namesakes: dict[str, list[int]] = {}
    for index in [index for index, each in enumerate(found) if counts[each[0]] > 1]:
        namesakes.setdefault(found[index][0], []).append(index)
    result: list[Found | None] = list(found)
    taken = set(counts)
    for name, group in namesakes.items():
        kept = [index for index in group if not found[index][5]] or group
        for index in set(group).difference(kept):
            result[index] = None
        hints = ["".join(found[index][4].split()).replace("(", "").replace(")", "") for index in kept]
        alike = len(set(hints)) == 1
        number = 1
        # The first of several that nothing tells apart keeps its name, so a new twin renames nothing.
        for index, hint in list(zip(kept, hints, strict=True))[alike:]:
            unique = name if alike else f"{name}({hint[:MAX_NAME]})"
            while unique in taken:
                number += 1
                unique = f"{name}({number})"
            taken.add(unique)
            result[index] = (unique, *found[index][1:])
    return list(filter(None, result))
