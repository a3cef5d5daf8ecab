"""Find the command, run it, and turn any failure into a message and an exit status.

A command is a module of this package with a docstring (its help), `configure(parser)` and `run(args)`.
"""

import argparse
import io
import os
import sys
from importlib import import_module
from typing import NoReturn

from checkpoint import __version__
from checkpoint.cli.output import complain
from checkpoint.errors import CheckpointError, UsageError
from checkpoint.index.db import rebuilding

GROUPS = {
    "Set up": ("install", "uninstall", "doctor", "status", "backfill", "completion"),
    "Recall": ("context", "log", "show", "search"),
    "Record": ("note", "forget", "import", "sync", "relink"),
    "Learn": ("feedback", "verify", "promote", "check", "summary", "prune", "audit", "stats", "report"),
    "Agents": ("handoff", "resume", "mcp"),
}
COMMANDS = {name: f"checkpoint.cli.{name}" for group in GROUPS.values() for name in group}
COMMANDS["import"] += "_"
INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message, f"see `{self.prog} --help`")


def formatter(prog: str) -> argparse.HelpFormatter:
    # A fixed width spares every run the import that measures the terminal.
    return argparse.RawDescriptionHelpFormatter(prog, max_help_position=28, width=100)


def parser_for(name: str) -> Parser:
    module = import_module(COMMANDS[name])
    parser = Parser(f"checkpoint {name}", None, module.__doc__, formatter_class=formatter, allow_abbrev=False)
    module.configure(parser)
    return parser


def summary(name: str) -> str:
    return str(import_module(COMMANDS[name]).__doc__).partition("\n")[0]


def overview() -> str:
    lines = ["usage: checkpoint COMMAND [ARGUMENTS]", "", "The memory of a codebase, kept in git."]
    for title, names in GROUPS.items():
        lines += ["", title, *(f"  {name:<12}{summary(name)}" for name in names)]
    return "\n".join(
        [*lines, "", "Start with `checkpoint context FILE`. Each command has a --help with examples."]
    )


def dispatch(argv: list[str]) -> int:
    name, *arguments = argv or ["help"]
    if name == "help" and arguments:
        name, arguments = arguments[0], ["--help"]
    if name in ("help", "--help", "-h", "--version"):
        print(f"checkpoint {__version__}" if name == "--version" else overview())
        return 0
    if name not in COMMANDS:
        from difflib import get_close_matches

        near = get_close_matches(name, COMMANDS, 1)
        raise UsageError(f"no such command: {name}", f"try `checkpoint {near[0] if near else '--help'}`")
    parser = parser_for(name)
    args, left = parser.parse_known_args(arguments)
    if left:
        args = parser.parse_args(arguments) if "--" in arguments else parser.parse_intermixed_args(arguments)
    return import_module(COMMANDS[name]).run(args) or 0


def main(argv: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = rebuilding(dispatch)(argv)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except CheckpointError as error:
        complain(str(error), error.hint)
        return error.exit_code
    except OSError as error:
        complain(str(error), "check the path, its permissions and the free space, then run the command again")
        return 1
    except Exception as error:
        if os.environ.get("CHECKPOINT_DEBUG"):
            raise
        complain(f"{type(error).__name__}: {error}", "this is a bug; CHECKPOINT_DEBUG=1 prints its traceback")
        return 1
