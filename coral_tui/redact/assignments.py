"""Tells `password=hunter2` from `password = ask()`: secrets known only by the name they are given."""

import re
from functools import cache

NAMES = (b"pass", b"pwd", b"secret", b"token", b"key")

_ASSIGNMENT = r"""(?xi)
    (?:w(?:or)?d|phrase|_base|_?(?:value|string))?
    (?P<sign> [\\"'\]]{0,4} [ \t]{0,40}+ (?: :=|=>|:\ ?(?:str|string)\ ?=|[:=>](?![:=]) ) [ \t]{0,40}+
            | \ is:?\  | \ )
    (?P<quote> \\{0,3}["'`] )?
    (?P<value> [^\s"'`,;&()<>\[\]{}\\]{1,100} )"""
_SECRET_KEY = (
    r"(?:api|secret|access|private|auth|signing|encryption|licen[cs]e|master|account|client|app"
    r"|service|subscription|role)[ _-]?$"
)
_NOT_A_VALUE = (
    r"(?i)[$%*~/]|\.\.?/|\.\.\.|…|(?:none|null|nil|true|false|undefined|str|string|bytes|int|bool|boolean"
    r"|any|text|required|optional|yes|no|value|await|new|self|this)$"
)
_CODE_NAME = r"(?i)[a-z_]\w*(?:\??\.[a-z_]\w*)+!?$|[a-z_]*(?:pass|pwd|secret|token|key)[a-z_]*\d?$"

_pattern = cache(re.compile)


def assigned_secret(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The span of the secret given to the name that ends in `text[start:end]`, if it is given one."""
    found = _pattern(_ASSIGNMENT).match(text, end)
    if not found:
        return None
    sign, quote, value = found.group("sign", "quote", "value")
    before, word = text[max(0, start - 30) : start], text[start : found.start("sign")]
    if sign == " " and not _pattern(r"(?:^|\s)--[\w-]*$").search(before):
        return None
    if sign == ">" and not _pattern(r"<\w*$").search(before):
        return None
    if _pattern(_NOT_A_VALUE).match(value) or value[0] == "-":
        return None
    in_shell = word.isupper() and sign == "="
    is_password = word.lower().startswith(("passw", "passphrase")) or (
        word.lower() in ("pass", "pwd", "secret") and (before.endswith("_") or word.lower() == "secret")
    )
    looks_random = _looks_random(value)
    if word.lower().startswith("key") and not _pattern(_SECRET_KEY).search(before.lower()):
        if not (word.isupper() and before.endswith("_") and looks_random and len(value) >= 16):
            return None
    elif word.lower() in ("pass", "pwd") and not is_password and before[-1:].isalpha():
        return None

    following = text[found.end() : found.end() + 1]
    if quote:
        is_secret = looks_random or (is_password and sign != " is ") or (in_shell and len(value) >= 8)
        rest = rf"(?:(?!{re.escape(quote)})(?:\\.|[^\n]))*+"
    else:
        if not in_shell and (following in ("(", "[", "<") or _is_code_name(value)):
            return None
        stands_alone = " is" not in sign and (sign == " " or following in ("", "\n", "\r", "&", '"', "'"))
        is_secret = (
            looks_random
            or (in_shell and (is_password or len(value) >= 8))
            or (is_password and len(value) >= 4 and (stands_alone or not value.rstrip(".:").isalpha()))
        )
        rest = r"""[^\s"'`\\]*""" if in_shell else r"""[^\s"'`,;&)<\]}\\]*"""
    whole = _pattern(rest).match(text, found.end()) if is_secret else None
    return (found.start("value"), whole.end()) if whole else None


def _looks_random(value: str) -> bool:
    has_digit = _pattern(r"\d").search(value)
    return len(value) >= (8 if has_digit else 20) and not value.isdigit()


def _is_code_name(value: str) -> bool:
    return bool(_pattern(_CODE_NAME).match(value)) and not _pattern(r"\d[A-Za-z]+\d").search(value)
