"""Mask credentials in text, before it is written anywhere.

Each rule runs only when the text holds one of its cues, so a clean text compiles no pattern. To stay linear,
a pattern starts at a cue or at the edge of a word, and its repeats are bounded or possessive.
"""

import re
from collections.abc import Callable

MASK = "[redacted]"

_EDGE = r"(?<![\w-])"
#: Tokens that their issuers mark, by the lower-case cue that each holds.
_TOKENS = {
    "akia": r"AKIA[A-Z0-9]{16}\b",
    "asia": r"ASIA[A-Z0-9]{16}\b",
    "aiza": r"AIza[\w-]{35,}",
    "eyj": r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
    "xox": r"xox[a-z][.-][\w.-]{10,}",
    "xapp-": r"xapp-\d-[\w-]{10,}",
    "sg.": r"SG\.[\w-]{16,}+\.[\w-]{16,}",
    "ya29.": r"ya29\.[\w.-]{20,}",
    "age-secret": r"AGE-SECRET-KEY-1\w{50,}",
}
#: Prefixes that count only before a random-looking tail, since code has such names too.
_PREFIXES = (
    r"gh[pousr]_|github_pat_|gl(?:pat|ptt|rt|dt|cbt|ft|oas|soat|agent)-|sk-|[sr]k_(?:live|test|prod)_|whsec_"
    r"|npm_|pypi-|hf_|do[opr]_v1_|shp(?:at|ca|pa|ss)_|sq0(?:atp|csp)-|GOCSPX-|lin_api_|dckr_pat_|gsk_|xai-"
)


def _random(value: str) -> bool:
    """Whether letter case and digits change more often than they do in names made of words."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    return len(runs) >= 5 and sum(map(len, runs)) / len(runs) < 3.2


def _literal(value: str) -> bool:
    """Whether this is a value, and no placeholder, variable or mask."""
    return not re.search(r"(?i)^[$%<{\[(*]|^x+$|\.\.\.|^(?:pass(?:word|wd)?|pwd?|secret|token)$", value)


def _secret(value: str) -> bool:
    return _literal(value) and (
        _random(value) or bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[^(/]{6,}", value))
    )


_NAMES = r"(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|private|account|secret)[_ -]?key)"
#: Cues, a pattern whose first group is the credential, and a test of that group.
_RULES: tuple[tuple[tuple[str, ...], str, Callable[[str], bool]], ...] = (
    (
        ("private key",),
        r"-----BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY(?: BLOCK)?-----\s*+((?:[\w+/=\\]{16,}+\s*+)++)",
        bool,
    ),
    *(((cue,), f"{_EDGE}({shape})", bool) for cue, shape in _TOKENS.items()),
    (("_", "-"), rf"{_EDGE}((?:{_PREFIXES})[\w-]{{16,}})", _random),
    (("://",), r"://[^\s/:@]{0,200}+:([^\s/@]{1,200}+)@", _literal),
    (("bearer ", "basic "), r"(?i)\b(?:bearer|basic) ([\w.+/~-]{16,}+=*)", _random),
    (
        ("pass", "secret", "token", "key"),
        rf"""(?i){_NAMES}["']? ?[:=] ?["']?([^\s"',;&]{{6,200}}+)""",
        _secret,
    ),
)


def redact(text: str) -> str:
    """The text with each credential replaced by `MASK`."""
    lower = text.lower()
    for cues, pattern, is_secret in _RULES:
        if any(cue in lower for cue in cues):
            for found in reversed(list(re.finditer(pattern, text, re.ASCII))):
                if is_secret(found[1]):
                    text = text[: found.start(1)] + MASK + text[found.end(1) :]
    return text
