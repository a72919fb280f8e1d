"""Tells `password=hunter2` from `password = ask()`: secrets known only by the name they are given."""

import re
from functools import cache
from typing import Literal

# Each search starts from a name's rarest letter. What comes next rules out most code at once.
_TOKEN_OR_KEY = rb"""(?x) k(?:ey|(?<=tok)en)
    (?= s?(?:_\w{1,26}+)?= | _?(?:value|string|base) | [\\"'\]*]{0,4}+ [ \t]{0,40}+ [=:>|]
      | ["'], | "?,?\s{1,40}+"?value | \ is | (?:(?<=[-_]key)|(?<=[-_]token))\x20 )"""
_PASSWORD_OR_PAT = rb"p(?:ass|wd|(?<=_p)(?:w|at)(?==))"
_OTHER_NAMES = (b"secret", b"_credential")

_ASSIGNMENT = r"""(?xi)
    (?:w(?:or)?d|phrase|_base|_?(?:value|string))? (?P<suffix> (?-i: S?(?:_[A-Z\d]{1,12}){0,2} (?==) ) )?
    (?P<sign> "?,?\s{1,40}+"?value"?:\  | :\ [|>]-?\n\ {1,40}+ | :\*\*\  | \*\*:\  | \ \|\ (?=\S{8,100}\ \|)
            | (?-i:(?<=[A-Z])) ['"],\ ?(?=['"])
            | [\\"'\]]{0,4} [ \t]{0,40}+ (?: :=|=>|:\ ?(?:str|string)\ ?=|[:=>](?![:=]) ) [ \t]{0,40}+
            | \ is:?\  | \ )
    (?P<quote> \\{0,3}["'`] )?
    (?P<value> (?(quote) (?![),;\]}<{]) [^\s"'`\\]{1,100} | [^\s"'`,;&()<>\[\]{}\\]{1,100} ) )"""
_SECRET_KEY = (
    r"(?:api|secret|access|private|auth|signing|encryption|licen[cs]e|master|account|client|app"
    r"|service|subscription|role)[ _-]?$"
)
# A variable, a format, a mask, an option, a path, or a word of some language.
_NOT_A_VALUE = (
    r"\$(?:[{(]|(?:[A-Z_][A-Z_\d]*|[A-Za-z_]*|\d)$)|%(?:[s(]|\w+%)|\*\*|-(?:-|[a-z]?$)|(?:~|\.\.?)/|/[a-z]{2,}/"
    r"|/[a-z]*$|\.\.\.|…|(?i:none|null|nil|true|false|undefined|str|string|bytes|int|bool|boolean"
    r"|any|text|required|optional|yes|no|value|await|new|self|this)$"
)
_ABOUT_A_SECRET = (
    r"_(?:FILE|PATH|DIR|UR[LI]|ID|NAME|ENV|VAR|TTL|TYPE|HEADER|LEN|MIN|MAX|LIMIT|COUNT|EXPIR|TIME|ENDPOINT)"
)
# A Dockerfile, SQL, the AWS CLI and .netrc.
_SETS_BY_SPACE = r"(?:\bENV [A-Z_]+|(?:WITH|ENCRYPTED|LOGIN) PASSWORD|\bset \w+|\blogin \S+\s+password)$"
_CODE_NAME = r"(?i)[a-z_]\w*(?:\??\.[a-z_]\w*)+!?$|[a-z_]*(?:pass|pwd|secret|token|key)[a-z_]*\d?$"

_pattern = cache(re.compile)


def assigned_secrets(text: str, lowered: bytes) -> list[tuple[int, int]]:
    names = [name.span() for name in _pattern(_PASSWORD_OR_PAT).finditer(lowered)]
    for name in _pattern(_TOKEN_OR_KEY).finditer(lowered):
        names.append((name.end() - len("key" if name[0] == b"key" else "token"), name.end()))
    for literal in _OTHER_NAMES:
        at = lowered.find(literal)
        while at >= 0:
            names.append((at + literal.startswith(b"_"), at + len(literal)))
            at = lowered.find(literal, at + 1)
    spans: list[tuple[int, int]] = []
    for start, end in sorted(names):
        if (not spans or not spans[-1][0] <= start < spans[-1][1]) and (span := _secret_of(text, start, end)):
            spans.append(span)
    return spans


def _secret_of(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The span of the secret given to the name that ends in `text[start:end]`, if it is given one."""
    found = _pattern(_ASSIGNMENT).match(text, end)
    if not found:
        return None
    sign, quote, value = found.group("sign", "quote", "value")
    before, word = text[max(0, start - 30) : start], text[start : found.start("sign")]
    if suffix := found["suffix"]:
        if _pattern(_ABOUT_A_SECRET).search(suffix):
            return None
        word = word.removesuffix(suffix)
    is_tag = sign == ">" and _pattern(r"<\w*$").search(before)
    is_option = sign == " " and _pattern(r"(?:^|\s)--[\w-]*$").search(before)
    if sign in (" ", ">") and not (is_tag or is_option or _pattern(_SETS_BY_SPACE).search(before + word)):
        return None
    if sign.strip("'\" ") in ("|", ",") and (not _looks_random(value) or value.replace("_", "").isupper()):
        return None
    kind = _kind_of_name(before, word, sign)
    if not kind or _pattern(_NOT_A_VALUE).match(value):
        return None

    in_shell = word.isupper() and sign == "="
    following = "" if is_tag or is_option else text[found.end() : found.end() + 1]
    if not (quote or in_shell) and (following in ("(", "[", "<") or _is_code_name(value)):
        return None
    if kind == "any key":
        is_secret = len(value) >= 16 and _looks_random(value)
    elif suffix:  # MAX_TOKENS, PASSWORD_REQUIRED
        is_secret = _looks_random(value)
    elif kind == "token":
        is_secret = _looks_random(value) or (in_shell and len(value) >= 8)
    else:
        # A plain word is a password only where it cannot be the start of a sentence.
        stands_alone = following in ("", "\n", "\r", "&", '"', "'") and " is" not in sign
        is_secret = bool(quote) or in_shell or (len(value) >= 4 and (stands_alone or not _is_word(value)))
    if not is_secret:
        return None

    if quote:
        rest = rf"(?:(?!{re.escape(quote)})(?:\\.|[^\n]))*+"
    else:
        rest = r"""[^\s"'`\\]*""" if in_shell else r"""[^\s"'`,;&)<\]}\\]*"""
    whole = _pattern(rest).match(text, found.end())
    return found.start("value"), (whole or found).end()


def _kind_of_name(before: str, word: str, sign: str) -> Literal["password", "token", "any key"] | None:
    """Any value of a password is secret. Code has many tokens and keys, so theirs must look the part."""
    name = word.lower()
    if name.startswith("key"):
        if _pattern(_SECRET_KEY).search(before.lower()):
            return "token"
        return "any key" if word.isupper() and before.endswith("_") else None
    if name.startswith(("pat", "credential")):
        return "any key" if word.isupper() else None
    if name in ("pass", "pwd") and not before.endswith("_"):  # bypass, PASS: test_x
        return "token" if not before[-1:].isalpha() and sign.strip() != ":" else None
    return "token" if name.startswith("token") else "password"


def _looks_random(value: str) -> bool:
    if _pattern(r"\d").search(value):
        return len(value) >= 8 and not value.isdigit()
    return len(value) >= 20 and not _pattern(r"[a-z]+(?:[_A-Z][a-z]{2,})+$").match(value)


def _is_word(value: str) -> bool:
    return value.rstrip(".:!?").isalpha()


def _is_code_name(value: str) -> bool:
    return bool(_pattern(_CODE_NAME).match(value)) and not _pattern(r"\d[A-Za-z]+\d").search(value)
