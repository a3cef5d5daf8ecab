"""Say what happened to each symbol between two versions of a file."""

from collections import Counter
from collections.abc import Callable, Sequence

from checkpoint.model import Change, bare_name, ref, short_name
from checkpoint.symbols import text
from checkpoint.symbols.match import Side, pair, usurper
from checkpoint.symbols.text import Version

#: A version and a name in it.
Place = tuple[Version, str]
#: Given the symbols that arrived in a file, offers those that left other files and may be the same.
Donors = Callable[[Sequence[Side]], Sequence[Side]]
MAX_WORDS = 400
_INDENTED = (".py", ".pyi", ".yml", ".yaml")


def origins(old: Version, new: Version, donors: Donors | None = None) -> dict[str, Place | None]:
    """Where each symbol of `new` was before; None for one that is new."""
    found: dict[str, Place | None] = {
        name: (old, name) if name in old.symbols else None for name in new.symbols
    }
    found[""] = (old, "")
    edited = [name for name in new.symbols if found[name] and old.whole(name) != new.whole(name)]
    # A number only says where a twin stands, so it may now name a different one.
    twins = {
        bare_name(n)
        for n in (*old.symbols, *new.symbols)
        if n.endswith(")") and n[n.rfind("(") + 1].isdigit()
    }
    found.update((name, None) for name in edited if bare_name(name) in twins)
    come = [Side(new, name) for name, place in found.items() if place is None]
    gone = [Side(old, name) for name in old.symbols if not found.get(name)]
    for name in edited if gone else ():
        if found[name] and (rival := usurper(Side(old, name), Side(new, name), gone, come)):
            found[name] = (old, rival.name)
            gone = [Side(old, name), *(side for side in gone if side is not rival)]
    for before, after in pair(gone, come, {}):
        found[after.name] = (old, before.name)
    if donors and (come := [side for side in come if found[side.name] is None]):
        outers = {name: place[1] for name, place in found.items() if place and name}
        for before, after in pair(donors(come), come, outers):
            found[after.name] = (before.version, before.name)
    return found


def changes(old: Version, new: Version, found: dict[str, Place | None]) -> list[Change]:
    """The changes that `origins` implies, with those to the code outside any symbol."""
    described = []
    stayed = old.path == new.path and old.package == new.package
    for name, place in found.items():
        if not place or not (name or old.blob):
            described.append(_edit(Change(new.path, name, ("added",)), None, new.own(name)))
        elif not (name or new.blob):
            described.append(_edit(Change(new.path, name, ("deleted",)), old.own(name), None))
        elif not (stayed and place == (old, name) and _untouched(old, new, name)):
            described.append(_continued(place, new, name))
    kept = {place[1] for place in found.values() if place and place[0] is old}
    deleted = [name for name in old.symbols if name not in kept]
    described += [_edit(Change(new.path, name, ("deleted",)), old.own(name), None) for name in deleted]
    return [change for change in described if change.changes]


def _untouched(old: Version, new: Version, name: str) -> bool:
    return old.whole(name) == new.whole(name) or old.own(name) == new.own(name)


def _continued(source: Place, new: Version, name: str) -> Change:
    old, old_name = source
    before, after = old.own(old_name), new.own(name)
    old_short, short = short_name(old_name), short_name(name)
    old_home = (old.path, old.package, bare_name(old_name).removesuffix(old_short))
    kinds = ["moved"] * (old_home != (new.path, new.package, bare_name(name).removesuffix(short)))
    kinds += ["renamed"] * (old_short != short)
    origin = ref(old.path, old_name) if kinds and (old.path, old_name) != (new.path, name) else ""
    # The new name is the rename, not an edit as well.
    a, b = (text.respelled(lines, old_short, short) for lines in (before, after))
    cosmetic = text.undecorated(a) == text.undecorated(b)
    remarks = (
        bool(name) and not (cosmetic or new.path.endswith(".md")) and text.code(a) == text.code(b) != b""
    )
    if remarks and text.rewrapped(a, b):
        kinds.append("formatted")
        cosmetic = True
    elif cosmetic and text.same_but_for_space(a, b, new.path.endswith(_INDENTED)):
        kinds += ["formatted"] * (a != b)
    else:
        kinds.append("modified")
        # Space that matters is no matter of style.
        cosmetic &= text.fingerprint(a) != text.fingerprint(b)
    if name and not remarks and new.path.endswith(".py") and text.undecorated(a) != text.undecorated(b):
        came, went = text.surplus(b, a), text.surplus(a, b)
        remarks = bool(came and went) and text.untyped(came) == text.untyped(went)
    change = Change(new.path, name, tuple(kinds), origin, cosmetic=cosmetic, remarks=remarks)
    if not cosmetic:
        # Within an edit, some lines may only have been restyled, as the one that holds a new name is.
        was = {text.undecorated([plain]): line for line, plain in _leaving(before, a, after)}
        pairs = (
            (line, was.get(text.undecorated([plain]), b"")) for line, plain in _leaving(after, b, before)
        )
        hashed = ((text.line_hash(new), text.line_hash(old)) for new, old in pairs if old)
        change = change._replace(restyled=tuple(pair for pair in hashed if pair[0] != pair[1]))
    return _edit(change, before, after)


def _leaving(lines: list[bytes], respelled: list[bytes], others: list[bytes]) -> list[tuple[bytes, bytes]]:
    staying = set(others)
    return [pair for pair in zip(lines, respelled, strict=True) if pair[0] not in staying]


def _edit(change: Change, before: list[bytes] | None, after: list[bytes] | None) -> Change:
    came, went = text.surplus(after or [], before or []), text.surplus(before or [], after or [])
    added, removed = Counter(text.line_hashes(came)), Counter(text.line_hashes(went))
    return change._replace(
        before="" if before is None else text.fingerprint(before),
        after="" if after is None else text.fingerprint(after),
        added=tuple(added - removed),
        removed=tuple(removed - added),
        words=() if change.cosmetic else tuple(sorted(text.word_hashes(b"\n".join(came + went)))[:MAX_WORDS]),
    )
