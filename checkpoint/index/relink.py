"""Find the successors of noted commits that were rewritten where no hook saw it."""

from checkpoint.index.index import Index
from checkpoint.model import Entry, Event


def carried(index: Index) -> dict[str, tuple[list[Entry], list[Event]]]:
    return {}
