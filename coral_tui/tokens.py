"""Counts text that no provider has counted. Nothing here ever downloads."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

_ENCODING = "o200k_base"
# tiktoken's own name for the cached vocabulary, and the digest without which it would fetch it again.
_CACHE_NAME = "fb374d419588a4632f3f557e76b4b70aebbca790"
_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"

# Each match stands for one token. They are a little shorter than a real vocabulary's.
_PIECE = re.compile(
    r" ?(?:[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|[!-/:-@\[-`{-~]{1,2})|[0-9]{1,3}|\s{1,12}|.", re.DOTALL
)
MAX_CHARACTERS_PER_TOKEN = 12


class Count(NamedTuple):
    tokens: int
    estimated: bool


def count(text: str, exact: bool = True) -> Count:
    """By tiktoken if its vocabulary is cached. Loading that is slow, and `exact=False` spares it."""
    encode = _encoder() if exact else None
    return Count(len(encode(text)), False) if encode else Count(estimate(text), True)


def estimate(text: str) -> int:
    return len(_PIECE.findall(text))


def head(text: str, tokens: int) -> str:
    """The longest start of `text` whose estimate is within `tokens`."""
    beyond = next(islice(_PIECE.finditer(text), max(0, tokens), None), None)
    return text[: beyond.start()] if beyond else text


@cache
def _encoder() -> Callable[[str], list[int]] | None:
    import tempfile

    with suppress(OSError, ImportError, ValueError):
        usual = os.environ.get("DATA_GYM_CACHE_DIR", os.path.join(tempfile.gettempdir(), "data-gym-cache"))
        folder = os.environ.get("TIKTOKEN_CACHE_DIR", usual)
        path = Path(folder, _CACHE_NAME)
        if folder and path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == _SHA256:
            import tiktoken

            return tiktoken.get_encoding(_ENCODING).encode_ordinary
    return None
