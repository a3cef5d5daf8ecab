"""What has happened to an entry since it was stated, and so its status and strength."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from checkpoint.index.digests import PREFIX, Digest
from checkpoint.index.index import Index
from checkpoint.model import Entry, Event, wikilinks

START, FLOOR, CEILING = 1.0, 0.05, 2.0
EVIDENCE = 0.15
FACTORS = {"failure": 0.7, "reverted": 0.7, "fixed": 0.7, "undermined": 0.85}
RETIRED = ("superseded", "retracted", "archived")


class Standing(NamedTuple):
    status: str = "active"
    strength: float = START
    #: Each event with the strength after it. Reverts, fixes and supersession are among them.
    history: tuple[tuple[Event, float], ...] = ()
    conflicts: tuple[str, ...] = ()  # ids of the entries that it disagrees with
    reverted_by: Digest | None = None
    fixed_by: tuple[Digest, ...] = ()

    def last(self, *kinds: str) -> Event | None:
        return next((event for event, _ in reversed(self.history) if event.kind in kinds), None)

    @property
    def tested(self) -> Event | None:
        """The last run of its test that proved it, or that showed it broken."""
        return next((event for event, _ in reversed(self.history) if event.command), None)


Owned = tuple[Entry, Digest | None]


class Standings:
    def __init__(self, index: Index, drafts: Sequence[Entry]) -> None:
        self.index = index
        self.drafts = drafts
        #: The commit that undoes another by its patch alone. Lineage finds these.
        self.inverses: dict[str, str] = {}
        self._about: dict[str, list[tuple[Digest, bool]]] = {}

    def prepare(self, digests: Iterable[Digest]) -> None:
        """Look up in one go what is said about many commits and their entries."""
        self._load(
            id for d in digests for id in (d.commit.oid, *d.cited, *d.aliases, *(e.id for e in d.entries))
        )

    def of(self, entry: Entry, digest: Digest | None) -> Standing:
        ids = _ids(entry, digest)
        oid = digest.commit.oid if digest else ""
        leans = [*(digest.cited if digest else ()), *wikilinks(entry.text)]
        refers = entry.supersedes or "[[" in entry.text
        if not (self._said(*ids, oid, *leans) or refers or self.drafts or oid in self.inverses):
            return Standing()
        events = self._events(ids)
        reverted_by = self.reverted_by(oid)
        fixed_by = self._fixed_by(oid)
        events += [_fact("reverted", entry, reverted_by)] if reverted_by else []
        events += [_fact("fixed", entry, fix) for fix in fixed_by]
        events += self._undermining(entry, digest, leans)
        successors = self._successors(entry, digest)
        disputed = [new for new, _ in successors if self._disputes(new, entry)]
        for new, holder in successors:
            if new not in disputed:
                commit = holder.commit.oid if holder else None
                events.append(
                    Event(
                        new.id, entry.id, "superseded", new.author, new.date, new.agent, None, new.id, commit
                    )
                )
        history = _fold(events)
        status = _shelved(events) or (
            "superseded"
            if any(e.kind == "superseded" for e in events)
            else "reverted"
            if reverted_by
            else "active"
        )
        conflicts = (
            (*(new.id for new in disputed), *self._rivals(entry, digest)) if status == "active" else ()
        )
        return Standing(
            status, history[-1][1] if history else START, history, conflicts, reverted_by, fixed_by
        )

    def reverted_by(self, oid: str, seen: tuple[str, ...] = ()) -> Digest | None:
        """The commit that undid this one, unless it was undone in turn."""
        undoing = [d for d, reachable in self._said(oid) if reachable and oid.startswith(d.reverts)]
        if oid in self.inverses:
            undoing += self.index.checkpoints([self.inverses[oid]]).values()
        for digest in sorted(undoing, key=lambda digest: (digest.commit.time, digest.commit.oid)):
            other = digest.commit.oid
            if other not in (oid, *seen) and not self.reverted_by(other, (oid, *seen)):
                return digest
        return None

    def _fixed_by(self, oid: str) -> tuple[Digest, ...]:
        fixes = [d for d, reachable in self._said(oid) if reachable and oid.startswith(d.fixes)]
        return tuple(d for d in fixes if not (oid.startswith(d.reverts) or self.reverted_by(d.commit.oid)))

    def _events(self, ids: Sequence[str]) -> list[Event]:
        """Evidence and supersession count only where their commit is reachable; the rest applies everywhere."""
        found = {
            event.id: event
            for digest, reachable in self._said(*ids)
            for event in digest.events
            if event.entry in ids
            and (reachable or not (event.command or event.kind in ("superseded", "evidence")))
        }
        return list(found.values())

    def _successors(self, entry: Entry, digest: Digest | None) -> list[Owned]:
        """The entries that name this one, or its commit, as superseded, and that were not taken back."""
        names = [*_ids(entry, digest), *([digest.commit.oid] if digest else [])]
        known: list[Owned] = [(e, d) for d, reachable in self._said(*names) if reachable for e in d.entries]
        known += [(draft, None) for draft in self.drafts]
        found = {
            new.id: (new, holder)
            for new, holder in known
            if new.id != entry.id
            and any(name.startswith(new.supersedes) for name in names)
            and _shelved(self._events(_ids(new, holder))) != "retracted"
            and not (holder and self.reverted_by(holder.commit.oid))
        }
        return list(found.values())

    def _disputes(self, new: Entry, old: Entry) -> bool:
        """An agent does not overrule a person until a person agrees."""
        agreed = any(event.kind == "confirmed" and not event.agent for event in self._events([new.id]))
        return bool(new.agent) and not old.agent and not agreed

    def _rivals(self, entry: Entry, digest: Digest | None) -> list[str]:
        """What a successor disagrees with: other live successors, and the entry of a person that it disputes."""
        found = []
        for old, holder in (owned for id in entry.supersedes for owned in self._named(id)):
            others = self._successors(old, holder)
            live = [(old, holder)] if self._disputes(entry, old) and len(others) == 1 else []
            live += [
                (new, d)
                for new, d in others
                if (new.date[:19], new.email) != (entry.date[:19], entry.email) or d != digest
            ]
            for other, d in live:
                overruled = [new for new, _ in self._successors(other, d) if not self._disputes(new, other)]
                if other.id != entry.id and not (overruled or _shelved(self._events(_ids(other, d)))):
                    found.append(other.id)
        return sorted(set(found))

    def _undermining(self, entry: Entry, digest: Digest | None, leans: Sequence[str]) -> list[Event]:
        """An entry built on the commits that its message cites and on the entries that it links to."""
        if not digest:
            return []
        failures = {}
        own = (*digest.reverts, *digest.fixes, *entry.supersedes, digest.commit.oid[:PREFIX])
        for id in leans:
            if (
                len(id) < PREFIX
                or id.strip("0123456789abcdef")
                or any(o[:PREFIX] == id[:PREFIX] for o in own)
            ):
                continue
            bases = (
                {d.commit.oid for _, d in self._named(id) if d}
                if id not in digest.cited or self._said(id)
                else ()
            )
            bases = bases or (
                {d.commit.oid for _, d in self._named(id) if d} if f"[[{id}" in entry.text else ()
            )
            for base in sorted(bases):
                for failure in filter(None, (self.reverted_by(base), *self._fixed_by(base))):
                    if failure.commit.time >= digest.commit.time and failure.commit.oid != digest.commit.oid:
                        failures[failure.commit.oid] = _fact("undermined", entry, failure)._replace(by=id)
        return list(failures.values())

    def _named(self, id: str) -> list[Owned]:
        """The entry with this id, or the entries of the commit with it."""
        node = self.index.graph.abbreviated(id)
        oids = [node.oid] if node else self.index.graph.nodes(self.index.starting(f"id {id}"))
        if not oids and len(id) == 12 and self.index.digests.complete():
            oids = self.index.graph.nodes(self.index.starting(f"id {id}"))
        digests = self.index.checkpoints(oids).values()
        return [
            (e, d) for d in digests for e in d.entries if node or any(i.startswith(id) for i in _ids(e, d))
        ]

    def _said(self, *ids: str) -> list[tuple[Digest, bool]]:
        """The checkpoints that speak of any of these ids, and whether each is reachable."""
        try:
            lists = [self._about[id[:PREFIX]] for id in ids]
        except KeyError:
            self._load(ids)
            return self._said(*ids)
        return list(
            {
                digest.commit.oid: (digest, reachable) for found in lists for digest, reachable in found
            }.values()
        )

    def _load(self, ids: Iterable[str]) -> None:
        new: dict[str, list[tuple[Digest, bool]]] = {
            id[:PREFIX]: [] for id in ids if id[:PREFIX] not in self._about
        }
        if oids := self.index.holding(f"about {prefix}" for prefix in new):
            reachable = self.index.graph.nodes(oids)
            for oid, digest in sorted(self.index.checkpoints(oids).items()):
                for key in digest.facts():
                    if key.startswith("about ") and key[6:] in new:
                        new[key[6:]].append((digest, oid in reachable))
        self._about.update(new)


def _ids(entry: Entry, digest: Digest | None) -> list[str]:
    return [entry.id, *(alias for alias, id in (digest.aliases if digest else {}).items() if id == entry.id)]


def _fact(kind: str, entry: Entry, cause: Digest) -> Event:
    commit = cause.commit
    return Event(
        commit.oid[:12], entry.id, kind, commit.author, commit.date, None, commit.subject, None, commit.oid
    )


def _in_order(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (datetime.fromisoformat(event.date), event.id))


def _shelved(events: Iterable[Event]) -> str | None:
    kinds = [event.kind for event in _in_order(events) if event.kind in ("retracted", "archived", "restored")]
    since = kinds[len(kinds) - kinds[::-1].index("restored") :] if "restored" in kinds else kinds
    return "retracted" if "retracted" in since else "archived" if since else None


def _fold(events: Iterable[Event]) -> tuple[tuple[Event, float], ...]:
    strength, history, counted = START, [], set()
    for event in _in_order(events):
        if event.kind == "evidence" or event.command:
            # Running a test again, here or in another clone, shows nothing new.
            if (event.kind, event.commit) in counted:
                continue
            counted.add((event.kind, event.commit))
        strength = strength + EVIDENCE if event.kind == "evidence" else strength * FACTORS.get(event.kind, 1)
        strength = min(max(strength, FLOOR), CEILING)
        history.append((event, round(strength, 4)))
    return tuple(history)
