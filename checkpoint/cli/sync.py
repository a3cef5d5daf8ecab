"""Exchange notes with a remote.

It fetches the remote's notes, merges them with yours, and publishes the notes of the commits that the
remote has. Notes of unpushed commits stay here, so push first. It never forces, and moves no branch.

Examples:
  checkpoint sync
  checkpoint sync upstream --json
"""

import argparse

from checkpoint.cli import output
from checkpoint.git.repo import Repo
from checkpoint.record import pending, sync


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("remote", nargs="?", metavar="REMOTE", help="a name or URL; default: where you push")
    output.add_json(parser)


def run(args: argparse.Namespace) -> None:
    with Repo() as repo, output.progress() as progress:
        pending.finish(repo)
        done = sync.sync(repo, args.remote, progress)
    if args.json:
        output.print_json(
            {"version": 1, **done._asdict(), "warnings": [gap._asdict() for gap in done.warnings]}
        )
        return
    for gap in done.warnings:
        output.warn(gap.message)
    counts = (
        ("received", done.received, "note"),
        ("linked", done.linked, "commit"),
        ("published", done.published, "note"),
    )
    said = ", ".join(
        f"{verb} {number:,} {noun}{'s' * (number != 1)}" for verb, number, noun in counts if number
    )
    output.say(f"{done.remote}: {said or 'up to date'}")
