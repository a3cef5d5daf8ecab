"""Show drafts, unshared notes, and what needs your attention.

Each finding names the command that settles it. It needs no network, and exits 0 whatever it finds.

Examples:
  checkpoint status
  checkpoint status --json
"""

import argparse

from checkpoint.cli import output, reading
from checkpoint.git.repo import Repo
from checkpoint.install import doctor
from checkpoint.model import Entry
from checkpoint.record import status
from checkpoint.store.inert import one_line

MAX_QUOTE = 70
MAX_LISTED = 5


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_json(parser)


def run(args: argparse.Namespace) -> None:
    with reading.opened(args) as memory:
        hooks = doctor.hook_problems(memory.repo)
        found = status.status(memory, hooks_work=not hooks)
        backfill = _backfill(memory.repo, found.unrecorded)
        warnings = memory.warnings()
    if args.json:
        output.print_json(
            {
                "version": 1,
                "drafts": [_as_json(entry) for entry in found.drafts],
                "unshared": found.unshared._asdict(),
                "hooks": [gap._asdict() for gap in hooks],
                "unrecorded": {"commits": found.unrecorded, "command": backfill},
                "warnings": [gap._asdict() for gap in warnings],
            }
        )
        return
    lines = [*_drafts(found.drafts), *_unshared(found.unshared), *(f"Hooks: {gap.message}" for gap in hooks)]
    if found.unrecorded:
        commits = _some([oid[:7] for oid in found.unrecorded])
        lines.append(f"Your recent commits without a note: {commits}; run `{backfill}`")
    output.say("\n".join(lines) or "No drafts, and nothing to share or settle.")
    for gap in warnings:
        output.warn(gap.message)


def _drafts(drafts: list[Entry]) -> list[str]:
    title = f"{_count(len(drafts), 'draft')} for your next commit (`checkpoint forget ID` drops one):"
    return [title, *map(_line, drafts)] if drafts else []


def _unshared(found: status.Unshared) -> list[str]:
    lines = []
    if found.notes:
        stated = f", with {_count(found.entries, 'stated entry')}" if found.entries else ""
        lines.append(
            f"{_count(found.notes, 'note')} not yet on {found.remote}{stated}; run `checkpoint sync`"
        )
    if found.unpushed:
        lines.append(
            f"{_count(found.unpushed, 'stated entry')} on unpushed commits; push, then run `checkpoint sync`"
        )
    return lines


def _backfill(repo: Repo, commits: list[str]) -> str | None:
    if not commits:
        return None
    has_parent = repo.objects.resolve(f"{commits[-1]}^")
    return f"checkpoint backfill {f'{commits[-1][:12]}~..' if has_parent else ''}HEAD --notes"


def _line(entry: Entry) -> str:
    text = one_line(entry.text)
    on = f" on {one_line(_some(list(entry.on)))}" if entry.on and not entry.inferred else ""
    quote = text if len(text) <= MAX_QUOTE else f"{text[: MAX_QUOTE - 3]}..."
    return f'  {entry.kind} {entry.id[:8]}{on}: "{quote}"'


def _as_json(entry: Entry) -> dict[str, object]:
    return {
        key: getattr(entry, key) for key in ("id", "kind", "text", "on", "author", "date", "agent", "source")
    }


def _some(names: list[str]) -> str:
    return ", ".join(names[:MAX_LISTED]) + f" and {len(names) - MAX_LISTED} more" * (len(names) > MAX_LISTED)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else noun.replace('entry', 'entrie') + 's'}"
