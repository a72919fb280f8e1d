"""Finds the session that `/new` left behind.

The files name no link, but their ids hold one. Each is a version 7 UUID with a 41-bit counter, which a
Pi process starts at random and raises by one for every id that it makes.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

_ID = r"([0-9a-f]{8})-([0-9a-f]{4})-7([0-9a-f]{3})-([89ab][0-9a-f]{3})-([0-9a-f]{4})[0-9a-f]{8}"
# Compactions and sessions that were never written use up ids too. Strangers come this close once in 10**9.
_MAX_COUNTER_GAP = 1000
_LAST_WRITE_SECONDS = 2


def cleared_from(path: Path, session_id: str) -> Path | None:
    """The session of the same process that was written last before this one began, and not since."""
    if not (own := re.fullmatch(_ID, session_id)):
        return None
    began_at, counter = int(own[1] + own[2], 16) / 1000, _counter(own)
    earlier: list[tuple[float, Path]] = []
    with suppress(OSError):
        for name in os.listdir(path.parent):
            other = re.search(rf"_{_ID}\.jsonl$", name)
            if other and 0 < counter - _counter(other) <= _MAX_COUNTER_GAP:
                written_at = (path.parent / name).stat().st_mtime
                # A program that embeds Pi can run several sessions side by side.
                if written_at <= began_at + _LAST_WRITE_SECONDS:
                    earlier.append((written_at, path.parent / name))
    return max(earlier)[1] if earlier else None


def _counter(uuid: re.Match[str]) -> int:
    return int(uuid[3], 16) << 29 | (int(uuid[4], 16) & 0x3FFF) << 15 | int(uuid[5], 16) >> 1
