"""Set up the git hooks and the fetch rule for notes.

Examples:
  checkpoint install
"""

import argparse

from checkpoint.cli.output import say
from checkpoint.git.repo import Repo
from checkpoint.install import chain, remotes, shim


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> None:
    with Repo() as repo:
        shim.write_program(shim.path(repo), shim.script(shim.current()))
        for hook in shim.HOOKS:
            chain.place(repo, hook)
        chain.link_neighbours(repo)
        remotes.add(repo)
    say("Installed the hooks: each commit is recorded from now on.")
