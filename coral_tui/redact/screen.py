"""Masks secrets in a styled tmux capture, cell for cell, so that the layout stays."""

import re
import unicodedata

from coral_tui.redact.text import secret_spans

_ESCAPE_OR_CHARACTER = r"(?s)\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|."
_FRAME = " \xa0│┃▌"
_MARGIN_CELLS = 4  # the agents wrap their own text a little short of the pane's edge

Row = list[int]  # positions in the list of pieces


def redact_screen(ansi: str, width: int) -> str:
    pieces: list[str] = re.findall(_ESCAPE_OR_CHARACTER, ansi)
    rows: list[Row] = [[]]
    for at, piece in enumerate(pieces):
        if len(piece) == 1:
            rows[-1].append(at)
            if piece == "\n":
                rows.append([])
        elif piece.startswith("\x1b]"):  # a hyperlink's target takes no cells, but is in the capture
            for start, end in secret_spans(piece.removesuffix("\x1b\\").removesuffix("\x07")):
                pieces[at] = pieces[at][:start] + "*" * (end - start) + pieces[at][end:]

    # A row that fills the pane may or may not go on in the next, so read it both ways.
    hidden: set[int] = set()
    for reading in ([at for row in rows for at in row], _unwrapped(rows, pieces, width)):
        for start, end in secret_spans("".join(pieces[at] for at in reading)):
            hidden.update(reading[start:end])
    for at in hidden:
        if pieces[at] not in _FRAME + "\n":
            pieces[at] = "*" * _cells(pieces[at])
    return "".join(pieces)


def _unwrapped(rows: list[Row], pieces: list[str], width: int) -> Row:
    """The rows in order, without the break and the frame wherever a word seems to have been wrapped."""
    joined: Row = []
    texts = ["".join(pieces[at] for at in row) for row in rows]
    continues = False
    for row, text, following in zip(rows, texts, [*texts[1:], ""], strict=True):
        start = len(text) - len(text.lstrip(_FRAME)) if continues else 0
        content = text.rstrip(_FRAME + "\n")
        next_word = following.strip(_FRAME + "\n").partition(" ")[0]
        room = width - _MARGIN_CELLS - sum(map(_cells, content))
        breaks_inside_word = room <= 0 or (content.endswith(("-", "/")) and len(next_word) > room)
        continues = bool(next_word) and next_word[0].isascii() and breaks_inside_word
        joined += row[start : len(content) if continues else None]
    return joined


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
