"""What a commit message states, and the commits and pull request that it mentions."""

import re
from typing import NamedTuple

from checkpoint.derive import labels
from checkpoint.derive.bullets import spell
from checkpoint.derive.labels import Statement, labelled
from checkpoint.model import Commit, Entry
from checkpoint.store.ids import message_id
from checkpoint.store.notes import MAX_TEXT
from checkpoint.store.redact import redact

__all__ = ["NOTABLE", "Mentions", "Statement", "cut", "entries", "labelled", "mentions", "spell"]

CUT = " [cut here; the original has the rest]"
#: For `git rev-list -i -E --grep=`: they match every message with a labelled entry, a revert or a fix.
#: Git makes one pass per pattern, and is slowest on those that start with `^`.
NOTABLE = (
    f"({'|'.join(labels.LABELS | labels.TRAILERS)})(e?s| alternatives?)?[*_]* ?:"
    f"|[#*_] *({'|'.join(labels.LABELS)})|({'|'.join(labels.ACTIONS)})\\("
    "|revert(s|ed)?( commits?:?)?([[:space:]]*$| [0-9a-f]{7})|fixes:|-->",
)

_ID = r"[0-9a-f]{7,64}\b"
_GAP = r"(?: |\r?\n)"
_CITED = rf"(?<![\w#.=-]){_ID}(?![-@]|\.\w)"
_REVERTED = rf"(?m)(?:^\W{{0,8}}|\bthis\s)revert(?:s|ed)?{_GAP}(?:commits?:?{_GAP})?({_ID}(?:(?:,|,?\sand)?\s{_ID})*+)"
#: What `git merge --log` adds: the branch, and the subjects of its commits.
_SHORTLOG = r"(?m)^\* \S++(?: of \S+| \(early part\)| '\S+)*:(?: \(\d+ commits\))?(?:\n  .*)++"
_PULL = r"^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)$"


class Mentions(NamedTuple):
    """Commit ids are in lower case, and as short as they were written."""

    cited: tuple[str, ...]
    reverts: tuple[str, ...]
    fixes: tuple[str, ...]
    pull: int | None


def entries(commit: Commit) -> list[Entry]:
    """The rationale, then each labelled statement in the order written."""
    body = re.sub(_SHORTLOG, "", commit.body) if len(commit.parents) > 1 else commit.body
    prose, stated = labels.read(body) if body else ("", [])
    bare = not prose and all(statement.kind != "rationale" for statement in stated)
    if rationale := redact(commit.subject).strip() if bare else prose:
        stated.insert(0, Statement("rationale", rationale))
    supersedes = tuple(_trailers("supersedes", _ID, commit.body))
    confidence = next(iter(_trailers("confidence", r"(?:low|medium|high)\b", commit.body)), None)
    found: dict[str, Entry] = {}
    for kind, text, on in stated:
        text = cut(text)
        id = message_id(kind, text, commit.email, commit.time)
        if id in found:
            on = tuple(dict.fromkeys(found[id].on + on))
        found[id] = Entry(
            *(id, kind, text, commit.author, commit.email, commit.date, "message", on),
            bare=bare and kind == "rationale",
            supersedes=supersedes,
            confidence=confidence,
        )
    return list(found.values())


def cut(text: str) -> str:
    """A masked text, within the limit of an entry."""
    return text if len(text) <= MAX_TEXT else redact(text[: MAX_TEXT - len(CUT)] + CUT)


def mentions(commit: Commit) -> Mentions:
    text = f"{commit.subject}\n\n{commit.body}".lower()
    reverted = " ".join(re.findall(_REVERTED, text, re.ASCII)) if "revert" in text else ""
    pull = re.search(_PULL, commit.subject) if "#" in commit.subject else None
    if not pull and "see merge request" in text:
        pull = re.search(r"(?m)^see merge request \S*!(\d{1,9})\b", text)
    return Mentions(
        cited=tuple(dict.fromkeys(re.findall(_CITED, text, re.ASCII))),
        reverts=tuple(dict.fromkeys(re.findall(_ID, reverted))),
        fixes=tuple(_trailers("fixes", _ID, commit.body)),
        pull=int(pull[1] or pull[2]) if pull else None,
    )


def _trailers(key: str, value: str, body: str) -> list[str]:
    body = body.lower()
    if f"{key}:" not in body:
        return []
    return list(dict.fromkeys(re.findall(rf"(?ma)^[ \t]*+{key}:[ \t]*+(?:commit )?({value})", body)))
