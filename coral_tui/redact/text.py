"""Finds secrets in text.

All history passes through here, so a pattern never scans: plain substring searches find the few
places worth a look, and a pattern is compiled only once there is such a place.
"""

import re
from collections.abc import Iterator
from functools import cache

from coral_tui.redact.assignments import assigned_secrets

MARK = "[REDACTED]"

Span = tuple[int, int]

_RUN = b"x" * 20  # every key of a known shape has this many of the characters below in a row
_RUN_MASK = bytes(ord("x" if chr(byte) in "_-." or bytes([byte]).isalnum() else " ") for byte in range(256))
_KNOWN_KEY = r"""(?ax)
    (?<![A-Za-z0-9]{3})  # settles most places in one step
    (?: (?<![A-Za-z0-9]) | (?<=\\[nrt]) | (?<=%[0-9A-F]{2}) )
    (?: sk-(?:ant|proj|svcacct|admin|or)-[\w-]{12,}
      | sk-(?=[\w-]{0,40}[A-Z0-9])(?=[\w-]{0,40}[A-Za-z0-9]{12})[\w-]{20,}
      | (?:[sr]k_(?:live|test)|whsec|gh[pousr])_[A-Za-z0-9]{16,}
      | (?:github_pat_|glpat-|glrt-|xox[abeprs]-|xapp-|pypi-AgE|GOCSPX-|ya29\.|hvs\.|tskey-)[\w-]{14,}
      | (?:npm_|hf_|gsk_|xai-|pplx-|r8_|do[opr]_v1_|shp(?:at|ss|ca)_|lin_api_|ntn_|sbp_)[A-Za-z0-9]{30,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | AIza[\w-]{30,}
      | SG\.[\w-]{20,24}\.[\w-]{30,}
      | (?:glsa_|dckr_pat_|sb_secret_|PMAK-|ATATT3|nvapi-|sntry[su]_)[\w-]{24,} | dp\.[sp]t\.[\w.-]{24,}
      | dapi[a-f0-9]{32} | pul-[a-f0-9]{40} | (?<=1//)0[\w-]{40,} | (?<=\d{8}:)AA[\w-]{33}
      | LS0tLS1CRUdJT[A-Za-z0-9+/=]{20,}  # a PEM file in base64
      | AGE-SECRET-KEY-1[A-Z0-9]{20,}
      | eyJ[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]+){0,3}
    )"""
_URL_PASSWORD = r"""://[^\s:/@"'<>]{0,200}+:(?![$%{<*]|\d{1,5}[/?#])([^\s/"'<>]{1,300})@[\w\[]"""
_URL_PASSWORD_WITH_SLASH = r"://\w{1,64}+:(?!\d)([\w+=]{0,64}+/[\w+=/]{1,64}+)@\w"
_URL_TOKEN = r"://((?=[\w-]{0,40}\d)[\w-]{24,200}+)@"
_URL_SIGNATURE = (
    r"""(?i)://[^\s"'?]{1,300}+\?(?:[^\s"'&]{0,2000}+&){0,20}?(?:sig|[\w-]{0,8}signature|key)="""
    r"((?=[\w%+/=-]{0,40}\d)[\w%+/=-]{20,})"
)
_WEBHOOK = r"://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"
_BEARER = r"(?ai)bearer +((?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{12,})"
_AUTHORIZATION = (
    r"""(?ai)authorization[\\"'\]]{0,4} ?[:=,] {0,4}[\\"']{0,4}"""
    r"(?:(?:bearer|basic|token|bot|apikey) +(?!tokens?\b|auth)|(?=[\w+/=-]{0,40}\d)(?=[\w+/=-]{16}))"
    r"([\w.~+/=:-]{6,})"
)
_AUTH = r"""(?ai)auth(?:\\?": ?\\?"|=["']?)((?=[\w+/=:]{0,40}\d)[\w+/=:]{16,})"""
_PASSWORD_OPTION = r"""(?x)
    (?: mysql(?:dump|admin)?\ (?:[^\n|;&]{0,200}?\ )?-p | redis-cli\ (?:[^\n|;&]{0,200}?\ )?-a\x20
    | sshpass\ -p\ ? | login\ (?:[^\n|;&]{0,200}?\ )?-p\x20 ) ["']?(?![$<{-])([^\s"']{4,})"""
_SQL_PASSWORD = r"(?i)identified (?:with \w{1,40} )?by '([^'\n]{1,200})'"
_COOKIE = r"""(?ai)cookie[\\"']{0,3}: {0,2}[\\"']{0,3}[\w.-]{1,80}=([^\s"'][^\n"']{7,})"""
_CURL_USER = r"""curl\b[^\n]{0,300}? (?:-u|--user)[ =]?["']?[^\s:"']{0,100}:(?![$<{])([^\s"']+)"""
# With each sign, a character that its patterns need: one alone is found many times faster.
_AFTER_SIGN = (
    (
        re.compile(b"://"),
        "/",
        (_URL_PASSWORD, _URL_PASSWORD_WITH_SLASH, _URL_TOKEN, _URL_SIGNATURE, _WEBHOOK),
    ),
    (re.compile(b"bearer "), "", (_BEARER,)),
    (re.compile(b"auth"), "", (_AUTHORIZATION, _AUTH)),
    (re.compile(b"cookie"), "=", (_COOKIE,)),
    (re.compile(b"curl "), "-", (_CURL_USER,)),
    (re.compile(b"identified "), "'", (_SQL_PASSWORD,)),
)
_PERCENT_ESCAPE = r"%(?:3[ADad]|0[Aa])"
_ESCAPED_URL = r"\\/\\/"
_KEY_FENCE = r"(BEGIN|END) (?:[A-Z0-9]{1,12} ){0,3}PRIVATE KEY(?: BLOCK)?"
# Long lines of base64, past any headers, escapes and line numbers, and then perhaps a short one.
_KEY_BODY = (
    r"(?s)(?:.{0,160}?(?<![A-Za-z0-9+/=])[A-Za-z0-9+/=]{40,}+)*+"
    r"(?:-*(?:\\n|\r?\n)[ \t\d→]{0,12}+[A-Za-z0-9+/=]++(?![^\n\\\"'….]))?"
)

_pattern = cache(re.compile)


def redact(text: str) -> str:
    """`text` with each secret replaced by `MARK`."""
    pieces, done = [], 0
    for start, end in secret_spans(text):
        if start >= done:
            pieces += [text[done:start], MARK]
        done = max(done, end)
    return "".join(pieces) + text[done:] if pieces else text


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are, in order. Spans may overlap."""
    spans = _plain_spans(text)
    if "%" in text:
        spans += _encoded_words(text, _PERCENT_ESCAPE)
    if "\\" in text and "@" in text:
        spans += _encoded_words(text, _ESCAPED_URL)
    return sorted(spans)


def _encoded_words(text: str, sign: str) -> Iterator[Span]:
    """A word that hides a secret behind URL or JSON escapes goes whole."""
    end = 0
    while found := _pattern(sign).search(text, end):
        before = text[max(end, found.start() - 100) : found.start()]
        start = found.start() - _word_size(before[::-1], 0)
        end = found.end() + _word_size(text, found.end())
        from urllib.parse import unquote_plus

        word = text[start:end]
        if len(_plain_spans(unquote_plus(word.replace("\\/", "/")))) > len(_plain_spans(word)):
            yield start, end


def _word_size(text: str, start: int) -> int:
    word = _pattern(r"""[^\s"'&=?<>]*""").match(text, start)
    return word.end() - start if word else 0


def _plain_spans(text: str) -> list[Span]:
    lowered = text.encode("ascii", "replace").lower()  # one byte a character, so positions carry over
    spans = _known_keys(text, lowered.translate(_RUN_MASK))
    spans += assigned_secrets(text, lowered)
    for sign, needed, patterns in _AFTER_SIGN:
        done = 0 if needed in text else len(text)
        while place := sign.search(lowered, done):
            done = place.end()
            for pattern in patterns:
                if found := _pattern(pattern).match(text, place.start()):
                    spans.append(found.span(1))
                    done = max(done, found.end(1))
    if "V" in text and "PRIVATE KEY" in text:
        spans += _private_keys(text)
    for option in _pattern("-(?<= -)[pa]").finditer(text) if "-" in text else ():
        if found := _pattern(_PASSWORD_OPTION).search(text, max(0, option.start() - 120), option.end() + 200):
            spans.append(found.span(1))
    return spans


def _known_keys(text: str, mask: bytes) -> list[Span]:
    spans: list[Span] = []
    start = mask.find(_RUN)
    while start >= 0:
        end = mask.find(b" ", start)
        if end < 0:
            end = len(mask)
        while found := _pattern(_KNOWN_KEY).search(text, start, end):
            spans.append(found.span())
            start = found.end()
        start = mask.find(_RUN, end)
    return spans


def _private_keys(text: str) -> Iterator[Span]:
    """The bodies of keys, of which either end may have been cut off."""
    fences = list(_pattern(_KEY_FENCE).finditer(text))
    for before, after in zip([None, *fences], [*fences, None], strict=True):
        start, end = before.end() if before else 0, after.start() if after else len(text)
        opens, closes = before and before[1] == "BEGIN", after and after[1] == "END"
        if not (opens or closes):
            continue
        between = text[start:end]
        body = _pattern(_KEY_BODY).match(between if opens else between[::-1])
        size = body.end() if body else 0
        if opens and closes and _pattern(r"[A-Za-z0-9+/]{16}").search(between, 0, 200):
            size = len(between)
        if size:
            start, end = (start, start + size) if opens else (end - size, end)
            secret = text[start:end]
            yield end - len(secret.lstrip("-\r\n")), start + len(secret.rstrip("-\r\n"))
