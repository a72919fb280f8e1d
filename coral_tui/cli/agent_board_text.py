"""Text on its way to and from the board. What goes out is read by a model."""

import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

import msgspec

from coral_tui.errors import UsageError
from coral_tui.teams.operations import MAX_TEXT_CHARACTERS
from coral_tui.wording import printable

# Codex cuts the middle out of tool output that is much longer.
PAGE_CHARACTERS = 8000

Item = TypeVar("Item")


def given_text(words: list[str]) -> str:
    """The words, or standard input for a lone `-`."""
    if words != ["-"]:
        return " ".join(words)
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("give the text as arguments, or pipe it in")
    return sys.stdin.buffer.read(4 * MAX_TEXT_CHARACTERS + 1).decode(errors="replace")


def quoted(text: str) -> str:
    """Every line is marked, so that a teammate's words cannot pass for ours."""
    return "\n".join(f"> {line}".rstrip() for line in printable(text).splitlines())


def page_of(items: Iterable[Item], as_text: Callable[[Item], str]) -> list[Item]:
    """As many whole items as fit, and at least one."""
    page: list[Item] = []
    room = PAGE_CHARACTERS
    for item in items:
        room -= len(as_text(item)) + 1
        if page and room < 0:
            break
        page.append(item)
    return page


def report(*lines: str, then: str) -> str:
    return printable("\n".join([*filter(None, lines), f"Next: {then}"]))


def as_json(**fields: object) -> str:
    return msgspec.json.encode(fields).decode()
