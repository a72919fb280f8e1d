"""Reads a Codex screen by its layout and styles. Words in the chat are never taken for controls."""

import re

from harnesses.codex.composer import MARGIN, Composer, find_composer
from harnesses.contract import Reading
from harnesses.screen import Row, Screen

_SPINNER = re.compile(r"[\u2801-\u28ff]")
_ATTENTION = re.compile(r"\[ [!.] \]")
_RUN_STATES = {"Working", "Thinking", "Waiting", "Starting"}
_TIMER = re.compile(r"\((?:\d+[hm] ){0,2}\d+s(?:\)| •| ?…|$)")
_LIMIT = re.compile(
    r"usage limit|quota exceeded|out of credits|spend (?:cap|limit)|hit your .{0,40}limit", re.IGNORECASE
)
_BUSY_HINT = re.compile(r"\bto (?:interrupt|queue)\b|\binterrupt\b")
_OTHER_KEY_HINT = re.compile(r"\b(?:esc|enter|again)\b", re.IGNORECASE)
_OPEN_MENTION = re.compile(r"(?:^|\s)[@$]\S*$")


def read_screen(screen: Screen) -> Reading:
    composer = find_composer(screen)
    if _ATTENTION.search(screen.title):
        return Reading("dialog", "it is waiting for an answer")
    if not composer or not screen.cursor_visible:
        if not screen.cursor_visible and any(_offers_choice(row) for row in screen.rows[-screen.height :]):
            return Reading("dialog", "a dialog is open")
        return Reading("unknown", "the input box is not on screen")
    newest = _newest_block(composer.above)
    if working := _working(screen, composer, newest):
        return working
    if not composer.focused:
        return Reading("unknown", "the keyboard is not in the input box")
    is_empty = _is_empty(screen, composer)
    obstacle = _obstacle(composer, is_empty)
    if _shows_limit(composer.above):
        return Reading("limited", "it has hit a usage limit")
    if composer.rows[0].text.startswith("!"):
        return Reading("draft", "the input box is in shell mode")
    if not is_empty:
        text = None if obstacle else _submitted_text(composer, newest)
        return Reading("draft", "there is text in the input box", input_text=text)
    if obstacle:
        return Reading("unknown", obstacle)
    return Reading("idle", "the input box is empty", safe_to_type=True, input_text="")


def _offers_choice(row: Row) -> bool:
    return bool(re.match(r"\s*[›>] \d+\. ", row.text) or _OTHER_KEY_HINT.search(row.text))


def _newest_block(above: list[Row]) -> list[Row]:
    """The rows from the last one that starts in the first column."""
    start = next((y for y in range(len(above) - 1, -1, -1) if above[y].text[:1].strip()), 0)
    return above[start:]


def _working(screen: Screen, composer: Composer, newest: list[Row]) -> Reading | None:
    status = next((row for row in reversed(composer.above) if _is_status(row, composer.above)), None)
    if status and "compacting" in status.text.lower():
        return Reading("compacting", "it is compacting")
    labels = {label.strip() for label in screen.title.split("|")}
    labels.update(label.strip() for row in composer.footer for label in row.text.split("·"))
    if (
        status
        or _SPINNER.search(screen.title)
        or labels & _RUN_STATES
        or any(_BUSY_HINT.search(row.text) for row in composer.footer if _is_hints(row))
        or any(row.text.startswith("  ↳") and row.style_at(MARGIN).dim for row in newest[1:2])
    ):
        return Reading("busy", "it is working")
    return None


def _is_status(row: Row, above: list[Row]) -> bool:
    """The live row has a dim timer, which a reply cannot draw, and no later message below it."""
    timer = _TIMER.search(row.text)
    if not timer or not row.text[0].strip() or row.text[0] in "›▸":
        return False
    later = above[next(y for y, other in enumerate(above) if other is row) + 1 :]
    if any(other.text.startswith(("›", "■")) or _is_turn_summary(other) for other in later):
        return False
    return row.style_at(timer.start()).dim or row.text[0] not in "•"


def _is_turn_summary(row: Row) -> bool:
    return row.text[MARGIN:].startswith("Worked for") and row.style_at(MARGIN).dim


def _is_hints(row: Row) -> bool:
    """Key hints start with a bold key. The status line, which may hold any words, does not."""
    return row.style_at(len(row.text) - len(row.text.lstrip())).bold or "to interrupt" in row.text


def _is_empty(screen: Screen, composer: Composer) -> bool:
    row = composer.rows[0]
    shown = [index for index, character in enumerate(row.text) if index >= MARGIN and character.strip()]
    is_placeholder = bool(shown) and all(row.style_at(index).dim for index in shown)
    return is_placeholder and len(composer.rows) == 1 and screen.cursor_x == MARGIN


def _obstacle(composer: Composer, is_empty: bool) -> str | None:
    """Why a composer that has the cursor would still not take a line as a new message."""
    hints = [row.text for row in composer.footer if _is_hints(row)]
    if any(_OTHER_KEY_HINT.search(text) for text in hints) or _is_scrolled(composer.above):
        return "it is scrolled back or waiting for another key"
    if any("Vim: Normal" in row.text for row in composer.footer):
        return "the input box is in Vim's normal mode"
    if any(re.match(r"\s*\[Image #\d+\]$", row.text) for row in composer.above[-2:]):
        return "an image is attached"
    if (
        is_empty
        and len(composer.footer) == len(hints)
        and not any(row.text.strip() for row in composer.above[3:])
    ):
        return "it is still starting"
    return None


def _is_scrolled(above: list[Row]) -> bool:
    return any(re.match(r"\s{3,}.{0,20}↓ .*(?:bottom|esc)", row.text, re.IGNORECASE) for row in above[-1:])


def _shows_limit(above: list[Row]) -> bool:
    """An error about a limit stays on screen, so it counts only until the next message."""
    for y in range(len(above) - 1, -1, -1):
        text = above[y].text
        if text.startswith("›") or _is_turn_summary(above[y]) or text.startswith("• Context compacted"):
            return False
        if text.startswith("■"):
            return bool(_LIMIT.search(" ".join(row.text.strip() for row in above[y : y + 3])))
    # A small pane may hold only the end of the message.
    return any(re.match(r"\S.*try again|at \d", row.text) for row in above)


def _submitted_text(composer: Composer, newest: list[Row]) -> str | None:
    text = composer.text
    if composer.is_clipped or _OPEN_MENTION.search(text):
        return None
    # With a popup open, Enter takes its selected row, whatever was typed.
    selected = next((row for row in newest if row.text.startswith("› ") and not row.style_at(0).dim), None)
    if selected and selected.text.split()[1:2] != [text]:
        return None
    return text
