"""Path patterns with the meaning that they have in .gitignore."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether the patterns name a path or a folder above it. The last one that does decides; `!` negates.

    A path that ends with a slash is a folder.
    """
    found = False
    for pattern in patterns:
        if pattern.startswith("!") == found and _names(pattern.removeprefix("!"), path):
            found = not found
    return found


def _names(pattern: str, path: str) -> bool:
    wanted = [part for part in pattern.replace("[^", "[!").split("/") if part not in ("", ".")]
    if not wanted:
        return bool(pattern)
    if "/" not in pattern.rstrip("/"):
        wanted.insert(0, "**")
    if wanted[-1] == "**":
        wanted[-1] = "*"
    parts = path.split("/")
    if pattern.endswith("/"):
        parts.pop()
    # Tracking every depth that the pattern can have reached spares `**` any backtracking.
    depths = [0]
    for want in wanted:
        if want == "**":
            depths = list(range(depths[0], len(parts)))
        else:
            depths = [depth + 1 for depth in depths if depth < len(parts) and fnmatchcase(parts[depth], want)]
        if not depths:
            return False
    return True
