"""Reads an agent's files for its context. Nothing that is on disk may stall or break that."""

import os
import stat
from contextlib import suppress
from itertools import islice

from coral_tui.context.blocks import file_names, files
from coral_tui.context.layout import safe
from coral_tui.context.material import RECENT_SECONDS, Excerpt, Touch
from coral_tui.redact import is_sensitive_path

_READ_BYTES = 128 * 1024
_SHORT_FILE_CHARACTERS = 1500
_LINES_BEFORE_EDIT = 8
_MAX_LOOKED_UP = 1000
_MAX_UNTOUCHED = 40
_MAX_LINKS = 40


def existing(touches: list[Touch]) -> list[Touch]:
    """This also drops the words of commands and messages that only looked like files."""
    found = (t for t in touches[:_MAX_LOOKED_UP] if is_file(t))
    present = list(islice(found, file_names.COUNT))
    untouched = [touch.path for touch in present if touch.contact in ("found", "mentioned")]
    surplus = set(untouched[_MAX_UNTOUCHED:])
    return [touch for touch in present if touch.path not in surplus]


def is_file(touch: Touch) -> bool:
    return os.path.isfile(_at_home(touch.path))


def recent_excerpts(touches: list[Touch], now: float, memory: Excerpt | None) -> list[Excerpt]:
    recent = [
        touch
        for touch in touches
        if touch.opened_at and now - touch.opened_at <= RECENT_SECONDS
        if not (memory and memory.path == touch.path)
    ]
    recent.sort(key=lambda touch: (touch.contact != "written", -touch.opened_at))
    found = (excerpt_of(touch.path, touch.anchor) for touch in recent[: 4 * files.COUNT])
    return list(islice(filter(None, found), files.COUNT))


def excerpt_of(path: str, anchor: str = "") -> Excerpt | None:
    """From near `anchor`, or else the top. None for a sensitive, binary, empty, missing or special file."""
    content = _head_of(_at_home(path))
    if not content.strip() or b"\0" in content:
        return None
    is_whole = len(content) < _READ_BYTES
    text = content.decode(errors="replace")
    at = text.find(anchor) if anchor and len(text) > _SHORT_FILE_CHARACTERS else -1
    skipped = max(0, text.count("\n", 0, max(0, at)) - _LINES_BEFORE_EDIT)
    if skipped:
        # Secrets are found first, as a cut could hide what marks one.
        cleaned = safe(text)
        if cleaned.count("\n") == text.count("\n"):
            return Excerpt(path, cleaned.split("\n", skipped)[-1], skipped + 1, is_whole)
    return Excerpt(path, text, 1, is_whole)


def _at_home(path: str) -> str:
    return os.path.expanduser(path) if path.startswith("~/") else path


def _head_of(path: str) -> bytes:
    with suppress(OSError, ValueError):
        real = os.path.realpath(path)
        status = os.stat(real)
        # The kernel's own files claim to be regular and empty, and some of them block.
        if stat.S_ISREG(status.st_mode) and status.st_size and not _leads_to_secrets(path):
            with open(os.open(real, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
                return file.read(_READ_BYTES) or b""
    return b""


def _leads_to_secrets(path: str) -> bool:
    """By any name on the way: a sensitive name is itself often a link into a store of dotfiles."""
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        located = os.path.join(os.path.realpath(folder), name)
        if is_sensitive_path(path) or is_sensitive_path(located):
            return True
        if not os.path.islink(located):
            return False
        path = os.path.join(os.path.dirname(located), os.readlink(located))
    return True
