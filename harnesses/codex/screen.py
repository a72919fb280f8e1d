"""Reads a Codex screen by its layout and styles. Words in the chat are never taken for controls."""

import re
from collections.abc import Iterator
from itertools import islice

from harnesses.codex.composer import MARGIN, Composer, find_chat, find_composer, is_user_message
from harnesses.contract import Reading
from harnesses.screen import Row, Screen

_SPINNER = re.compile(r"[\u2801-\u28ff]")
_ATTENTION = re.compile(r"\[ [!.] \]")
_RUN_STATES = {"Working", "Thinking", "Waiting", "Starting"}
_TIMER = re.compile(r"\((?:\d+[hm] ){0,2}\d+s(?:\)| •| ?…|$)")
_LIMIT = re.compile(
    r"usage limit|quota exceeded|out of credits|spend (?:cap|limit)|hit your .{0,40}limit", re.IGNORECASE
)
_BUSY_HINT = re.compile(r"\S+ to (?:interrupt|queue)\b")
_OTHER_KEY_HINT = re.compile(r"\b(?:esc|enter|again)\b", re.IGNORECASE)
_OPEN_MENTION = re.compile(r"(?:^|\s)[@$]\S*$")


def read_screen(screen: Screen) -> Reading:
    composer = find_composer(screen)
    if _ATTENTION.search(screen.title):
        return Reading("dialog", "it is waiting for an answer")
    if not composer or not screen.cursor_visible:
        if not screen.cursor_visible and any(_offers_choice(row) for row in screen.rows):
            return Reading("dialog", "a dialog is open")
        return Reading("unknown", "the input box is not on screen")
    if working := _working(screen, composer):
        return working
    if not composer.focused:
        return Reading("unknown", "the keyboard is not in the input box")
    is_empty = _is_empty(screen, composer)
    obstacle = _obstacle(screen, composer)
    if _shows_limit(composer.above):
        return Reading("limited", "it has hit a usage limit")
    if composer.rows[0].text.startswith("!"):
        return Reading("draft", "the input is in shell mode")
    if not is_empty:
        text = None if obstacle else _submitted_text(composer)
        return Reading("draft", "a draft is in the input", input_text=text)
    if obstacle:
        return Reading("unknown", obstacle)
    return Reading("idle", "the input is empty", safe_to_type=True, input_text="")


def _offers_choice(row: Row) -> bool:
    return bool(re.match(r"\s*[›>] \d+\. ", row.text) or _OTHER_KEY_HINT.search(row.text))


def _blocks(above: list[Row]) -> Iterator[list[Row]]:
    """Newest first. A block starts in the first column, and its other rows are indented."""
    end = len(above)
    for y in reversed(range(end)):
        if above[y].text[:1].strip():
            yield above[y:end]
            end = y


def _working(screen: Screen, composer: Composer) -> Reading | None:
    """Users can turn off the title, the status line and animation, so any one sign is enough."""
    has_queue, status = False, None
    for block in _blocks(composer.above):
        if any(row.text.startswith("  ↳") and row.style_at(MARGIN).dim for row in block[1:3]):
            has_queue = True
        elif not _is_selected(block[0]):
            status = block[0].text if _is_status(block) else None
            break
    if status and "compacting" in status.lower():
        return Reading("compacting", "it is compacting")
    labels = [*screen.title.split("|"), *(label for row in composer.footer for label in row.text.split("·"))]
    hints = [hint for row in composer.footer[-1:] for hint in row.text.split("·")]
    if (
        status
        or has_queue
        or _SPINNER.search(screen.title)
        or any(label.strip() in _RUN_STATES for label in labels)
        or any(_BUSY_HINT.match(hint.strip()) for hint in hints)
    ):
        return Reading("busy", "it is working")
    return None


def _is_selected(row: Row) -> bool:
    return row.text.startswith("› ") and not is_user_message(row)


def _is_status(block: list[Row]) -> bool:
    """A reply may quote the status row, but its bullet is dim up to the text, and its timer is not."""
    row = block[0]
    timer = _TIMER.search(row.text)
    if not timer or row.text[0] in "›▸■" or any(map(_is_turn_summary, block)):
        return False
    return row.style_at(timer.start()).dim or not row.style_at(1).dim


def _is_turn_summary(row: Row) -> bool:
    return row.text[MARGIN:].startswith("Worked for") and row.style_at(MARGIN).dim


def _is_hints(row: Row) -> bool:
    """Key hints start with a bold key. The status line, which may hold any words, does not."""
    return row.style_at(len(row.text) - len(row.text.lstrip())).bold


def _is_empty(screen: Screen, composer: Composer) -> bool:
    row = composer.rows[0]
    shown = [index for index, character in enumerate(row.text) if index >= MARGIN and character.strip()]
    is_placeholder = bool(shown) and all(row.style_at(index).dim for index in shown)
    return is_placeholder and len(composer.rows) == 1 and screen.cursor_x == MARGIN


def _obstacle(screen: Screen, composer: Composer) -> str | None:
    """Why a composer that has the cursor would still not take a line as a new message."""
    hints = [row.text for row in composer.footer if _is_hints(row)]
    if _is_scrolled(composer.above):
        return "it is scrolled back"
    if any(map(_OTHER_KEY_HINT.search, hints)) or any(map(_is_popup_hints, composer.above[-1:])):
        return "it is waiting for another key"
    if any(re.match(r"\s*\[Image #\d+\]$", row.text) for row in composer.above[-2:]):
        return "an image is attached"
    # Until the session exists, the footer has one hint and nothing about a model or its context.
    is_bare = all(_is_hints(row) and not re.search("[·%]", row.text) for row in composer.footer)
    if is_bare and len(composer.footer) <= 1 and find_chat(screen).is_blank:
        return "it is still starting"
    return None


def _is_popup_hints(row: Row) -> bool:
    key = re.match(r"  (\S+) \S", row.text)
    return bool(key and _is_hints(row) and row.style_at(key.end() - 1).dim)


def _is_scrolled(above: list[Row]) -> bool:
    return any(re.match(r"\s{3,}.{0,20}↓ .*(?:bottom|esc)", row.text, re.IGNORECASE) for row in above[-1:])


def _shows_limit(above: list[Row]) -> bool:
    """An error about a limit stays on screen, so it counts only until the next message."""
    for y in range(len(above) - 1, -1, -1):
        text = above[y].text
        if text.startswith(("›", "• Context compacted")) or _is_turn_summary(above[y]):
            return False
        if text.startswith("■"):
            return bool(_LIMIT.search(" ".join(row.text.strip() for row in above[y : y + 3])))
    # A small pane may hold only the end of the message.
    return any(re.match(r"\w.*(?:try again|[AP]M\.$)", row.text) for row in above)


def _submitted_text(composer: Composer) -> str | None:
    text = composer.text
    # After white space, a command is sent to the model as a message.
    if composer.is_clipped or not text[:1].strip() or _OPEN_MENTION.search(text):
        return None
    # With a popup open, Enter takes its selected row, whatever was typed.
    for first, *_ in islice(_blocks(composer.above), 1):
        if _is_selected(first) and first.text.split()[1:2] != [text]:
            return None
    return text
