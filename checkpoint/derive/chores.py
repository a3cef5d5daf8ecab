"""Tell routine commits by their message, so that they are counted and not printed."""

import re

#: A longer body has something to say, whatever the subject.
MAX_BODY = 240

_CHORE = r"""(?x)
    ^\W*(?:chore|style|ci|build|docs?|tests?|deps|lint|typing|types|release|fixup|squash|amend)(?:\([^)]*\))?!?[:!]
  | ^\W*(?:wip|tmp|temp|todo|minor|misc|cosmetics?|nits?|polish|tidy|oops|bump|merge\s(?:branch|pull|remote|tag))\b
  | ^\W*(?:(?:more|some|small|minor|various|quick|another|code|a|few)\s)*
      (?:fix(?:e[sd]|up)?|updates?|changes?|tweaks?|clean\s?-?ups?|refactor(?:ing)?|stuff|work|progress|save|commit)
      (?:\s(?:it|this|things|stuff|code|again|tests?|ci|build|\d+|\S+\.\w{1,4}))?\W*$
  | \b(?:typos?|typofix|spelling|misspell\w*|grammar|wording|reword\w*|whitespace|white\sspace|indentation|eol)\b
  | \b(?:lint\w*|flake8?|pyflakes|pep-?\s?8|pylint|ruff|mypy|pyright|eslint|prettier|clippy|rustfmt|gofmt|isort)\b
  | \b(?:clang-format|checkstyle|spotless|ktlint|pmd|findbugs|spotbugs|pyupgrade|pre-commit\s(?:auto)?(?:update|fix)\w*)\b
  | \b(?:reformat\w*|(?:apply|run|use|with)\sblack|f-strings?|code\s?style|coding\sstyle|stylistic)\b
  | \b(?:style|formatting)\s(?:fix|nit|change|clean|issue|check)|\b(?:fix|improve|apply|update)\w*\s(?:code\s)?(?:style|format(?:ting)?)\W*$
  | ^\W*(?:format|formatting|style)(?:\s(?:code|files?|with\s\w+))?\W*$
  | \b(?:typing|type[\s-](?:hint|annotation|check|ignore|stub)\w*|(?:add|fix|update|improve)\w*\s(?:\w+\s)?(?:types|annotations))\b
  | \b(?:address|apply|applied|addressed|after|per|fix)\w*\s(?:\w+\s){0,2}(?:review|feedback|suggestions?|comments?|nits?)\b
  | \b(?:review\s(?:comments?|feedback|fix\w*)|docstrings?|javadocs?|versionadded|versionchanged|copyright|license\sheaders?)\b
  | \b(?:(?:update|improve|fix|clean\s?up|clarify|rewrite|add|better|more)\w*\s(?:\w+\s){0,2}(?:docs?|documentation|links?|comments?))\b
  | \b(?:(?:unused|sort|reorder|organi[sz]e)\s(?:imports?|members|variables?)|(?:compiler|sparse)\swarnings?|use\sfinal)\b
"""


def is_chore(subject: str, body: str) -> bool:
    return len(body) <= MAX_BODY and re.search(_CHORE, subject[:200].lower()) is not None
