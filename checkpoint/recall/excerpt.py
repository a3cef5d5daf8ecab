"""Shorten long prose by whole sentences, without its tracebacks, logs and code."""

import re
from collections.abc import Sequence

from checkpoint.store.inert import one_line

GAP = "[...]"
_NOT_PROSE = (
    r'\s*(?:Traceback \(|File ".*", line \d|at [\w$.<>]+ ?\(|#\d+ +0x|[$>+|] |@@ |diff --git|==\d+==|\[\d+\]'
    r"|\[?\d{4}-\d\d-\d\d[T ]\d\d:|\[?(?:DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b|Caused by: |[\w.]+(?:Error|Exception): |https?://\S+$)"
    r"|(?: {4}|\t)\s*[^\s*-]|.*[{};]$"
)
_REASON = r"(?i)\b(?:because|otherwise|since|must|never|cannot|can't|instead|so that|avoid|would|breaks?|fails?|caus\w+|bug|leak|race)\b"
_SENTENCE_END = r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bcf\.) +(?=[^a-z])"


def excerpt(text: str, room: int, names: Sequence[str] = ()) -> str:
    """The first sentence, then those that name the target or give a reason, in their own order."""
    if len(text) <= room and "\n" not in text:
        return one_line(text)
    parts = sentences(text)
    if not parts:
        return ""
    worth = [
        (number == 0) * 2 + 2 * any(name in part for name in names) + bool(re.search(_REASON, part))
        for number, part in enumerate(parts)
    ]
    chosen: list[int] = []
    for number in sorted(range(len(parts)), key=lambda number: -worth[number]):
        if len(parts[number]) <= room:
            chosen.append(number)
            room -= len(parts[number]) + 1
    if not chosen:
        return f"{parts[0][:room].rpartition(' ')[0] or parts[0][:room]} {GAP}"
    words = [part if number in chosen else GAP for number, part in enumerate(parts)]
    return " ".join(
        part for number, part in enumerate(words) if part != GAP or words[number - 1 : number] != [GAP]
    )


def sentences(text: str) -> list[str]:
    paragraphs = []
    for block in re.split(r"\n\s*\n", re.sub(r"(?s)```.*?(?:```|$)", "\n\n", text[:8000])):
        lines = block.split("\n")
        prose = [line for line in lines if not re.match(_NOT_PROSE, line)]
        if 2 * len(prose) >= len(lines) or (prose and prose[0] == lines[0] and lines[0].count(" ") > 3):
            paragraphs.append(one_line(" ".join(prose)))
    return [part for paragraph in paragraphs for part in re.split(_SENTENCE_END, paragraph) if part]
