"""Finds the parts of Pi's screen: chat, editor between two borders, and footer."""

import re
from itertools import groupby

from msgspec import Struct

from harnesses.pi.footer import Footer, find_footer
from harnesses.screen import Row, Screen

_LABELLED_BORDER = re.compile(r"─+ \S.* ─+")
_FAILURE = re.compile(
    r" ?(Error:|Auto-compaction failed|Context overflow recovery|Warning: Nothing to compact)(?: |$)"
)
_SCROLL_BAR = " │┃"


class Layout(Struct, frozen=True):
    """Row numbers of the editor's borders, or of the dialog that has taken the editor's place."""

    top: int
    bottom: int
    footer: Footer


def borders(screen: Screen) -> list[int]:
    """A draft cannot draw a plain border: the editor keeps one column free for the cursor."""
    return [
        row
        for row, line in enumerate(screen.lines)
        if line.startswith("─") and (len(line.rstrip()) == screen.width or _LABELLED_BORDER.fullmatch(line))
    ]


def find_layout(screen: Screen) -> Layout | None:
    rows = borders(screen)
    footer = find_footer(screen.lines)
    if not footer or len(rows) < 2 or rows[-1] > footer.row:
        return None
    return Layout(rows[-2], rows[-1], footer)


def newest_failure(screen: Screen, layout: Layout) -> str | None:
    """Pi's own error text, if nothing has been said since. A reply that quotes one is not coloured."""
    chat = screen.rows[: layout.top]
    blocks = [list(rows) for filled, rows in groupby(chat, key=lambda row: bool(_words(row))) if filled]
    # An extension's widget sits right on the border, below the chat.
    newest = blocks[-2:] if chat and _words(chat[-1]) else blocks[-1:]
    for block in newest:
        for index, row in enumerate(block):
            if start := _FAILURE.match(row.text):
                style = row.style_at(start.start(1))
                if style.foreground and not style.bold:
                    rows = [row for row in block[index:] if _first_colour(row) == style.foreground]
                    return " ".join(map(_words, rows))
    return None


def _words(row: Row) -> str:
    return row.text.rstrip(_SCROLL_BAR).lstrip()


def _first_colour(row: Row) -> str | None:
    return row.style_at(len(row.text) - len(row.text.lstrip())).foreground
