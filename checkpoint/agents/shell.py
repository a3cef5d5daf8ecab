"""What a shell command did, as far as its words and its output tell. Nothing here runs it."""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

MAX_CHARACTERS = 20_000
_READERS = ("cat", "head", "tail", "sed", "nl", "less", "more", "bat", "awk", "grep", "rg", "get-content")
_WRITERS = ("tee", "patch", "apply_patch", "mv", "cp", "rm", "perl")
_WRAPPERS = (
    *("time", "timeout", "env", "command", "nice", "do", "then", "exec"),
    *("npx", "python", "python3", "-m", "uv", "poetry", "run", "bundle"),
)
_RUNNERS = ("pytest", "unittest", "tox", "nox", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest")
_BUILDERS = (
    *("make", "just", "npm", "pnpm", "yarn", "bun", "node", "cargo", "go"),
    *("mvn", "mvnw", "gradle", "gradlew", "dotnet", "swift", "sbt", "rake"),
)
#: Not every client reports an exit status, and a pipe hides it.
_FAILED = r"(?m)^Exit [Cc]ode:? [1-9]|\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|\bFAIL(?:ED|URE)?\b"


def commands(line: str) -> list[list[str]]:
    """The simple commands of a line, each from its program's name on."""
    lexer = shlex.shlex(line[:MAX_CHARACTERS], posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    found: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip("();|&\n"):
                found.append([])
            elif found[-1]:
                found[-1].append(word)
            elif not (os.path.basename(word) in _WRAPPERS or "=" in word or word.isdigit()):
                found[-1].append(os.path.basename(word).lower())
    except ValueError:
        pass  # an open quote, as in a here-document; what came before it stands
    return [
        inner
        for words in filter(None, found)
        for inner in (commands(words[2]) if _is_shell(words) else [words])
    ]


def read(called: list[list[str]], cwd: str) -> Iterator[str]:
    """The files whose content the commands printed."""
    for program, *arguments in called:
        if program == "cd" and arguments and os.path.isdir(folder := os.path.join(cwd, arguments[0])):
            cwd = folder
        elif program in _READERS or (program == "git" and arguments[:1] in (["show"], ["blame"])):
            for before, word in pairwise(["", *arguments]):
                if ">" not in before and "\0" not in word:
                    yield from filter(os.path.isfile, _expanded(cwd, word.removeprefix("HEAD:")))


def may_write(called: list[list[str]]) -> bool:
    return any(
        words[0] in _WRITERS
        or (words[0] == "sed" and any(word.startswith(("-i", "--in-place")) for word in words))
        or (words[0] == "git" and not {"apply", "mv", "rm"}.isdisjoint(words))
        or any(a in (">", ">>") and b != "/dev/null" for a, b in pairwise(words))
        for words in called
    )


def test_runner(called: list[list[str]]) -> str:
    """The program that ran tests, if any did."""
    for program, *arguments in called:
        goals = {word.lstrip("-").partition(":")[0] for word in arguments}
        if program in _RUNNERS or (program in _BUILDERS and goals & {"test", "check"}):
            return program
    return ""


def failed(output: str) -> bool:
    return bool(re.search(_FAILED, output))


def _is_shell(words: list[str]) -> bool:
    return words[0] in ("sh", "bash", "zsh") and len(words) > 2 and words[1] in ("-c", "-lc")


def _expanded(cwd: str, word: str) -> list[str]:
    if "*" not in word:
        return [os.path.join(cwd, word)]
    from glob import glob

    return [os.path.join(cwd, path) for path in sorted(glob(word, root_dir=cwd))]
