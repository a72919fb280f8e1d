"""Reads Pi's state from its screen."""

import re

from msgspec import structs

from harnesses.contract import Reading
from harnesses.pi.layout import Layout, borders, find_layout, newest_failure
from harnesses.pi.limits import is_limit
from harnesses.screen import Screen, Style

_MAX_PADDING = 3
_SPINNER_ROW = re.compile(r" ?([\u2800-\u28ff]) (\S.*)")
_ACTIVITY = re.compile(r"[\u2800-\u28ff]|Working|ompacting|Retrying|Summarizing")
_SCROLLED = re.compile(r"[↑↓] \d+ more")
_KEY_HINT = re.compile(
    r"↑↓|\besc(?:ape)?\b.*\b(?:cancel|close|back)\b|\benter (?:to )?(?:select|submit)", re.I
)
_COMPLETION = re.compile(r" {0,3}→ | *No match")
_DIALOG = Reading("dialog", "a dialog is open")


def read_screen(screen: Screen) -> Reading:
    if layout := find_layout(screen):
        return structs.replace(_read(screen, layout), window_tokens=layout.footer.window_tokens)
    # A dialog at start-up has no footer yet, and a tall one pushes its own top border off the screen.
    if (rows := borders(screen)) and any(
        map(_KEY_HINT.search, screen.lines[max(0, rows[-1] - 4) : rows[-1]])
    ):
        return _DIALOG
    return Reading("unknown", "the editor and footer are not on screen")


def compaction_error(screen: Screen) -> str | None:
    layout = find_layout(screen)
    if not layout or _activity(screen, layout):
        return None
    failure = newest_failure(screen, layout)
    if failure and re.search("compact|overflow recovery", failure[:40], re.IGNORECASE):
        return re.sub(r"^(?:Error|Warning): (?:Compaction failed: )?", "", failure)
    return None


def _read(screen: Screen, layout: Layout) -> Reading:
    rows = [line.rstrip() for line in screen.lines[layout.top + 1 : layout.bottom]]
    if _is_dialog(screen, layout, rows):
        return _DIALOG
    failure = newest_failure(screen, layout)
    if activity := _activity(screen, layout):
        return _working(activity, failure)
    labels = (screen.lines[layout.top] + screen.lines[layout.bottom]).strip("─ ")
    if _SCROLLED.search(labels):
        return Reading("draft", "a draft is in the input")
    if labels:
        return Reading("unknown", "the editor's border has an unknown label")
    if any(map(_COMPLETION.match, screen.lines[layout.bottom + 1 : layout.footer.row])):
        return Reading("draft", "a completion list is open")
    if rows != [""] or not _cursor_at_start(screen):
        text = "\n".join(rows).strip()
        # Enter runs a `!` line in the shell, and makes a new line after a backslash.
        submits = rows[0] and rows[-1] and not text.startswith("!") and not text.endswith("\\")
        return Reading("draft", "a draft is in the input", input_text=text if submits else None)
    if failure and is_limit(failure):
        return Reading("limited", "the provider reports a usage limit")
    return Reading("idle", "the input is empty", safe_to_type=True, input_text="")


def _is_dialog(screen: Screen, layout: Layout, rows: list[str]) -> bool:
    """Pi keeps the terminal's cursor, shown or not, in whatever has the keyboard."""
    cursor_row = screen.cursor_y - layout.top - 1
    if not 0 <= cursor_row < len(rows):
        return True
    # A tall dialog loses its bottom border, and its heading is then all that lies between two rules.
    has_cursor = screen.cursor_visible or any(style.inverse for style in screen.rows[screen.cursor_y].styles)
    if any(rows) and not (has_cursor and screen.lines[layout.bottom + 1].strip()):
        return True
    # A dialog's text field has more below it. After a paste, the editor's cursor is on its last row.
    has_field = rows[cursor_row].lstrip().startswith(">") or any(map(_KEY_HINT.search, rows))
    return cursor_row < len(rows) - 1 and (has_field or (not rows[0] and any(rows)))


def _activity(screen: Screen, layout: Layout) -> str | None:
    """What a spinner says. That of a `!` command, and all of an older Pi's, are above the editor."""
    if _ACTIVITY.search(border := screen.lines[layout.top]):
        return border
    colourless = screen.rows[layout.top].style_at(0) == Style()
    for row in reversed(screen.rows[: layout.top]):
        if spinner := _SPINNER_ROW.match(row.text):
            glyph, label = row.style_at(spinner.start(1)), row.style_at(spinner.start(2))
            # Quoted in a reply or a tool's output, the two are in one style.
            if colourless or (
                glyph != label and all(style.foreground or style.dim for style in (glyph, label))
            ):
                return row.text
    return None


def _working(activity: str, failure: str | None) -> Reading:
    if "ompacting" in activity or "Context overflow" in activity:
        return Reading("compacting", "it is compacting")
    if "Retrying" in activity:
        if failure and not is_limit(failure):
            return Reading("busy", "it is retrying after an error")
        return Reading("limited", "it is waiting to retry")
    return Reading("busy", "a command is running" if "Running" in activity else "it is working")


def _cursor_at_start(screen: Screen) -> bool:
    """Typed spaces look just like the editor's padding, so the setting decides where there is one."""
    if screen.cursor_x in (0, screen.input_padding):
        return True
    # Whoever shows the terminal's own cursor has changed the editor's looks, and Pi trims spaces anyway.
    return not screen.input_padding and screen.cursor_visible and screen.cursor_x <= _MAX_PADDING
