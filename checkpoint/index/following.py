"""Bring the index from the notes tips that it was made from to others, by their difference alone."""

from collections.abc import Sequence
from itertools import zip_longest

from checkpoint.git.repo import Repo
from checkpoint.index.db import Database, each
from checkpoint.index.digesting import skim
from checkpoint.index.digests import PREFIX, followed, forget
from checkpoint.store import reader


def follow(repo: Repo, db: Database, tips: Sequence[str]) -> None:
    with db.writing():
        before, was_purged = followed(db)
        touched: set[str] = set()
        for slot, (old, new) in enumerate(zip_longest(before, tips)):
            touched |= _move(repo, db, slot, old, new) if old != new else set()
        purged = reader.purged(repo, tips)
        keys = [key for id in purged.difference(was_purged) for key in (f"id {id}", f"about {id[:PREFIX]}")]
        touched.update(db.column("SELECT oid FROM facts WHERE key IN ?", each(keys)))
        if not purged.issuperset(was_purged):
            touched.update(db.column("SELECT oid FROM digests"))
        # What other commits are looked up by must be there again before the next question.
        listed = each(touched)
        urgent = set(db.column("SELECT oid FROM facts WHERE oid IN ? AND key NOT LIKE 'id %'", listed))
        urgent.update(db.column("SELECT oid FROM undigested WHERE oid IN ?", listed))
        forget(db, touched)
        for oid, blob in db.rows("SELECT DISTINCT oid, blob FROM notes WHERE oid IN ?", listed):
            time, plain = skim(repo, blob)
            db.rows("UPDATE notes SET time = ? WHERE oid = ? AND blob = ?", time, oid, blob)
            urgent.update(() if plain else (oid,))
        db.many("REPLACE INTO undigested VALUES (?)", ((oid,) for oid in urgent))
        db.put("notes", (list(tips), sorted(purged)))


def _move(repo: Repo, db: Database, slot: int, old: str | None, new: str | None) -> set[str]:
    """Move the rows of one notes ref, and return the commits whose note is not as it was."""
    touched = set()
    if old and not repo.objects.resolve(old):
        touched.update(db.column("SELECT oid FROM notes WHERE slot = ?", slot))
        db.rows("DELETE FROM notes WHERE slot = ?", slot)
        old = None
    changed = reader.changed(repo, old, new)
    db.many("DELETE FROM notes WHERE (oid, slot, blob) = (?, ?, ?)", ((o, slot, b) for o, b, _ in changed))
    db.many("REPLACE INTO notes VALUES (?, ?, ?, NULL)", ((o, slot, b) for o, _, b in changed if b))
    return touched | {oid for oid, _, _ in changed}
