"""Says what state Claude Code's screen shows.

Replies are indented, so only the CLI itself draws in the first column. Words are read only in the footer
and in the newest thing that the CLI drew above the input box, never in older output.
"""

import re

from harnesses.claude.input_box import InputBox, find_input_box
from harnesses.contract import Reading
from harnesses.screen import Screen

_SPINNER = re.compile(r"[·✢✳✶✻✽*] |● \w+… \(\d")
_FINISHED = re.compile(r"[✻*] (?:[^\s…]+ for \d+[dhms]\b|Conversation compacted)")
_PANEL_EDGES = ("──", "╌╌", "▔▔", "╭─", "╰─")
_KEY_HINT = re.compile(r"\b(?:enter|esc) to (?!interrupt)\w|\bto navigate\b", re.IGNORECASE)
_MENU_POINTER = re.compile(r"[ │]+❯ \S")
_LIMIT = re.compile(
    r"You['’](?:ve (?:hit|reached) your|re out of) |(?:[\w-]+ ){1,3}limit reached|Credit balance"
    r"|API Error: (?:Request rejected \(429\)|429|Rate limit)|Automatic continue",
    re.IGNORECASE,
)
_LIMIT_MENU = re.compile(r"wait for (?:\w+ )?limit to reset|Upgrade your plan", re.IGNORECASE)
_MODE_ROW = re.compile(r"(?:-- \w+ -- )?[⏸⏵]")
_EMPTY_INPUT_HINT = re.compile(r"\? for shortcuts|← for a")
_BACKGROUND_WORK = re.compile(r"\b\d+ (?:shell|monitor|bash|background task|local agent)")
_HINT_ROWS = 3


def read_screen(screen: Screen) -> Reading:
    box = find_input_box(screen)
    if box is None:
        return _read_without_box(screen)
    newest = _newest_block(box.above)
    return (
        _read_overlay(screen, box, newest)
        or _read_activity(screen, box, newest)
        or _read_limit(box)
        or _read_draft(box)
        or _read_idle(screen, box, newest)
    )


def _read_without_box(screen: Screen) -> Reading:
    lines = [line for line in screen.lines if line.strip()]
    has_menu = any(map(_MENU_POINTER.match, lines))
    if has_menu and _LIMIT_MENU.search(_unwrapped(_newest_block(lines))):
        return _limited(_unwrapped(lines))
    if screen.pid_status == "waiting" or has_menu or _KEY_HINT.search(_unwrapped(lines[-_HINT_ROWS:])):
        return _dialog(screen)
    return Reading("unknown", "the input box is not on screen")


def _dialog(screen: Screen) -> Reading:
    reasons = {"permission prompt": "it is asking for permission", "input needed": "it is asking a question"}
    return Reading("dialog", reasons.get(screen.pid_waiting_for or "", "a dialog is open"))


def _read_overlay(screen: Screen, box: InputBox, newest: list[str]) -> Reading | None:
    """Something that shares the screen with the input box, and may take its keys."""
    is_cut_off = bool(newest) and newest[0].startswith(" ")
    if (
        screen.pid_status == "waiting"
        or (newest and newest[0].startswith(_PANEL_EDGES))
        or (is_cut_off and "clear your message to answer" in _unwrapped(newest))
    ):
        return _dialog(screen)
    if not box.has_caret:
        return Reading("dialog", "a search or a menu has the keyboard")
    if any(line.startswith("/ for commands") for line in box.footer):
        return Reading("dialog", "the list of shortcuts is open")
    if any(re.match(r"(?:❯ )?◯ main\b", line) for line in box.footer):
        return Reading("unknown", "it is showing a subagent's conversation")
    return None


def _read_activity(screen: Screen, box: InputBox, newest: list[str]) -> Reading | None:
    is_spinning = bool(newest and _SPINNER.match(newest[0]) and not _FINISHED.match(newest[0]))
    if is_spinning and newest[0][2:].startswith("Compacting"):
        return Reading("compacting", "it is compacting")
    if is_spinning and newest[0][2:].startswith("Waiting for"):
        return Reading("busy", "it is waiting for work in the background")
    if (
        is_spinning
        or screen.pid_status == "busy"
        or (box.is_greyed and not box.is_shell_mode)
        or any(re.search(r"(?:^|· )\S+ to interrupt", line) for line in box.footer)
    ):
        return Reading("busy", "it is working")
    if screen.pid_status is None and any(line.startswith("◯ ") for line in box.footer[1:]):
        return Reading("busy", "a subagent is running")
    return None


def _read_limit(box: InputBox) -> Reading | None:
    banners = [line[1:].strip() for line in box.footer if line.startswith("⚠")]
    for notice in [*banners, _newest_notice(box.above)]:
        if _LIMIT.match(notice):
            return _limited(notice)
    return None


def _limited(notice: str) -> Reading:
    times = re.findall(r"(?:resets|automatically at) (\d\d?(?::\d\d)?(?: ?[ap]m)?)", notice)
    return Reading("limited", "it has hit a usage limit" + (f" until {times[-1]}" if times else ""))


def _read_draft(box: InputBox) -> Reading | None:
    if box.is_shell_mode:
        return Reading("draft", "the input is in shell mode")
    # With no colour a placeholder looks like a draft, but these hints go once anything is typed.
    is_placeholder = not box.has_colour and bool(_EMPTY_INPUT_HINT.search(_mode_row(box)))
    if not box.caret_at_start or (box.text and not is_placeholder):
        return Reading("draft", "a draft is in the input", input_text=_submitted_by_enter(box))
    # A status line above the mode row hides the hints too.
    if box.footer and re.fullmatch(r"⏸ manual mode on(?: {2}.*)?", box.footer[0]):
        return Reading("draft", "the input holds only spaces")
    return None


def _submitted_by_enter(box: InputBox) -> str | None:
    text = box.text.strip()
    if text.endswith("\\") or re.search(r"(?:^|\s)@\S*\Z", text) or _takes_keys(box):
        return None  # Enter would add a line, or complete a file's name
    if re.fullmatch(r"/\S*", text):
        menu = [*_newest_block(box.above), *box.footer]
        selected = [entry[1] for line in menu if (entry := re.match(r" *❯ (/\S+)  ", line))]
        if selected != [text] and any(re.match(r" *(?:❯ )?/\S+  ", line) for line in menu):
            return None  # Enter would run the command selected in the menu
    return text


def _read_idle(screen: Screen, box: InputBox, newest: list[str]) -> Reading:
    margin = [line.rstrip() for line in box.above[-1:]] + box.footer
    if screen.pid_status not in (None, "idle", "shell"):
        return Reading("unknown", "it reports a status that we do not know")
    if _takes_keys(box):
        return Reading("dialog", "the footer is waiting for a key")
    if (
        screen.pid_status == "shell"
        or _BACKGROUND_WORK.search(_mode_row(box))
        or (screen.pid_status is None and _says_still_running(newest))
    ):
        return Reading("idle", "a background shell is running", input_text="")
    if any(line.endswith("stashed") for line in margin):
        return Reading("idle", "a draft is stashed", input_text="")
    if any(re.search(r"(?:Jump to bottom|\d new messages?)\b.*↓", line) for line in box.above[-_HINT_ROWS:]):
        return Reading("idle", "the conversation is scrolled back", input_text="")
    return Reading("idle", "the input is empty", safe_to_type=True, input_text="")


def _says_still_running(block: list[str]) -> bool:
    return bool(block and _FINISHED.match(block[0])) and "still running" in _unwrapped(block)


def _takes_keys(box: InputBox) -> bool:
    return bool(_KEY_HINT.search(_mode_row(box))) or any(
        re.match(r"(?:Press )?\S+ again to (?:exit|clear)|[Ee]nter to ", line) for line in box.footer
    )


def _mode_row(box: InputBox) -> str:
    return next(filter(_MODE_ROW.match, reversed(box.footer)), "")


def _newest_block(lines: list[str]) -> list[str]:
    """The last line that starts in the first column, and the indented lines under it."""
    start = next((y for y in range(len(lines) - 1, 0, -1) if lines[y][:1].strip()), 0)
    return lines[start:]


def _newest_notice(lines: list[str]) -> str:
    """The CLI's own last word on the latest turn, if it had one."""
    block = _newest_block(lines)
    if block and _FINISHED.match(block[0]):
        block = _newest_block(lines[: -len(block)])
    if block and block[0].startswith("∷ "):
        return _unwrapped(block)[2:]
    results = [y for y, line in enumerate(block) if line.startswith("  ⎿")]
    return _unwrapped(block[results[-1] :])[2:] if results else ""


def _unwrapped(lines: list[str]) -> str:
    return " ".join(" ".join(lines).split())
