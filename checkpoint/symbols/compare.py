"""Say what happened to each symbol between two versions of a file."""

from collections import Counter
from collections.abc import Callable, Sequence

from checkpoint.model import Change, bare_name, ref, short_name
from checkpoint.symbols import text
from checkpoint.symbols.match import Side, pair
from checkpoint.symbols.text import Version

#: A version and a name in it.
Place = tuple[Version, str]
#: Given the symbols that arrived in a file, offers those that left other files and may be the same.
Donors = Callable[[Sequence[Side]], Sequence[Side]]
MAX_WORDS = 400


def origins(old: Version, new: Version, donors: Donors | None = None) -> dict[str, Place | None]:
    """Where each symbol of `new` was before; None for one that is new."""
    found: dict[str, Place | None] = {"": (old, "")}
    for name in new.symbols:
        # A number only says where a twin stands, so it may now name a different one.
        numbered = name.endswith(")") and name[name.rfind("(") + 1 : -1].isdigit()
        stays = name in old.symbols and not (numbered and old.whole(name) != new.whole(name))
        found[name] = (old, name) if stays else None
    come = [Side(new, name) for name, place in found.items() if place is None]
    gone = [Side(old, name) for name in old.symbols if not found.get(name)] if come else []
    for before, after in pair(gone, come, {}):
        found[after.name] = (old, before.name)
    if donors and (come := [side for side in come if found[side.name] is None]):
        outers = {name: place[1] for name, place in found.items() if place and name}
        for before, after in pair(donors(come), come, outers):
            found[after.name] = (before.version, before.name)
    return found


def changes(old: Version, new: Version, found: dict[str, Place | None]) -> list[Change]:
    """The changes that `origins` implies, with those to the code outside any symbol."""
    kept = {place[1] for place in found.values() if place and place[0] is old}
    described = [_describe(place, (new, name)) for name, place in found.items()]
    described += [_describe((old, name), None, new.path) for name in old.symbols if name not in kept]
    return [change for change in described if change]


def _describe(source: Place | None, target: Place | None, path: str = "") -> Change | None:
    before = source[0].own(source[1]) if source else []
    after = target[0].own(target[1]) if target else []
    if (
        source
        and target
        and before == after
        and source[1] == target[1] != ""
        and source[0].path == target[0].path
    ):
        return None
    kinds, origin, cosmetic = ["added" if target else "deleted"], "", False
    if source and target:
        kinds, cosmetic = _kinds(source, target, before, after)
        if not kinds:
            return None
        origin = ref(source[0].path, source[1]) if kinds[0] in ("moved", "renamed") else ""
    version, name = target or source or (None, "")
    assert version
    came, went = _surplus(after, before), _surplus(before, after)
    added, removed = Counter(text.line_hashes(came)), Counter(text.line_hashes(went))
    return Change(
        path or version.path,
        name,
        tuple(kinds),
        origin,
        text.fingerprint(before) if source else "",
        text.fingerprint(after) if target else "",
        tuple(added - removed),
        tuple(removed - added),
        () if cosmetic else tuple(sorted(text.word_hashes(b"\n".join(came + went)))[:MAX_WORDS]),
        cosmetic,
        bool(source and target and name)
        and not cosmetic
        and text.code(before) == text.code(after) != b""
        and not version.path.endswith(".md"),
    )


def _kinds(source: Place, target: Place, before: list[bytes], after: list[bytes]) -> tuple[list[str], bool]:
    (old, old_name), (new, name) = source, target
    if not name and not (old.blob and new.blob):
        return ["added" if new.blob else "deleted"], False
    old_short, short = short_name(old_name), short_name(name)
    kinds = []
    if old.path != new.path or bare_name(old_name).removesuffix(old_short) != bare_name(name).removesuffix(
        short
    ):
        kinds.append("moved")
    if old_short != short:
        kinds.append("renamed")
        spelled, respelled = old_short.encode(errors="replace"), short.encode(errors="replace")
        if " " in short + old_short:
            before = [line.replace(spelled, respelled) for line in before]
        else:
            before = [
                text.WORD.sub(lambda m: respelled if m[0] == spelled else m[0], line) for line in before
            ]
            after = [text.WORD.sub(lambda m: respelled if m[0] == spelled else m[0], line) for line in after]
    if before == after:
        return kinds, True
    if text.undecorated(before) != text.undecorated(after):
        return [*kinds, "modified"], False
    if text.same_but_for_space(before, after, new.path.endswith((".py", ".pyi", ".yml", ".yaml"))):
        return [*kinds, "formatted"], True
    return [*kinds, "modified"], text.fingerprint(before) != text.fingerprint(after)


def _surplus(lines: list[bytes], others: list[bytes]) -> list[bytes]:
    """The lines that occur more often in `lines` than in `others`."""
    return list((Counter(lines) - Counter(others)).elements()) if others else lines
