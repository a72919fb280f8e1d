"""Reads Antigravity's screen from the bottom up: the footer, the input box, and what sits on the box."""

import re
from itertools import pairwise

from msgspec import Struct

from harnesses.contract import Reading
from harnesses.screen import Row, Screen, Style

_IDLE_FOOTER = re.compile(r"\? for shortcuts\b")
_BUSY_FOOTER = re.compile(r"\S+ to (?:cancel|interrupt)\b| {0,2}Press \S+ to edit queued")
_BACKGROUND_WORK = re.compile(r"\b[1-9]\d{0,3} (?:task|(?:sub)?agent)|/tasks\b|/agents\b")
# The CLI's own notices start at the left edge. Replies are indented, so a quoted one never matches.
_SPINNER = re.compile(r"[\u2801-\u28ff]\s")
_LIMIT = re.compile(r"⚠.*(?:quota|credits|rate.limit|exhausted)", re.IGNORECASE)
_SURVEY = re.compile(r" ?How's the CLI experience|\s*\[\d\] \w+\s+\[\d\] \w+")
_SUBAGENT_ASKS = re.compile(r" ?┃ .*(?:needs approval|has a question|approve ·)")
_EXITED = re.compile(r"Resume(?: with\b|:)")
_MODE_HINT = re.compile(r"[\w-]+ mode: .*(?:to cycle\)|\.\.\.|…)$")
_CHOICE = re.compile(r"\s{0,4}> \d+\. ")
_KEY_HINTS = re.compile(r"↑/↓|\b(?:enter|esc) (?:Select|Submit|Confirm|Back|Skip|Close)\b")
_ROWS_ON_BOX = 6


class Box(Struct):
    """The input box, with the non-blank rows around it. `above` starts at the last prompt."""

    rows: list[Row]
    above: list[str]
    below: list[str]


def read_screen(screen: Screen) -> Reading:
    box = _find_box(screen)
    if box is None:
        return _read_without_box([line for line in screen.lines if line.strip()])
    if any(map(_EXITED.match, box.below)):
        # This box is an ended run's last frame. A new run may have opened a dialog under it.
        return _read_without_box(box.below)
    if not box.rows[0].text.startswith(">"):
        return Reading("draft", "the input is in shell mode")
    return _read_notices(box) or _read_input(box)


def _is_box_rule(line: str, width: int) -> bool:
    # The rule over an earlier prompt is shorter.
    return len(line) > min(60, width - 3) and not line.strip("─")


def _find_box(screen: Screen) -> Box | None:
    lines = [line.rstrip() for line in screen.lines]
    rules = [index for index, line in enumerate(lines) if line and _is_box_rule(line, screen.width)]
    boxes = {bottom: top for top, bottom in pairwise(rules) if _is_box(lines[top : bottom + 1])}
    if not boxes:
        return None
    bottom = max(boxes)
    # The task panel hangs from the box's lower rule, and looks like a box while a task is selected.
    if boxes[bottom] in boxes:
        bottom = boxes[bottom]
    top = boxes[bottom]
    last_prompt = max((index for index in range(top) if lines[index].startswith("> ")), default=0)
    above, below = lines[last_prompt:top], lines[bottom + 1 :]
    return Box(screen.rows[top + 1 : bottom], [*filter(None, above)], [*filter(None, below)])


def _is_box(lines: list[str]) -> bool:
    has_marker = lines[1][:2].rstrip() in (">", "!")
    return lines[0] == lines[-1] and has_marker and not any(line[:2].strip() for line in lines[2:-1])


def _read_without_box(lines: list[str]) -> Reading:
    exited_at = max((index for index, line in enumerate(lines) if _EXITED.match(line)), default=None)
    live = lines[exited_at:]
    if _asks(live) or any(map(_SURVEY.match, live[-_ROWS_ON_BOX:])):
        return Reading("dialog", "a dialog is waiting for an answer")
    if exited_at is not None:
        return Reading("exited", "the agent has exited")
    return Reading("unknown", "no input box is on screen")


def _asks(lines: list[str]) -> bool:
    """Whether the screen ends in key hints, or in a list with one choice selected."""
    return any(_KEY_HINTS.search(line) for line in lines[-5:]) or any(map(_CHOICE.match, lines[-14:]))


def _read_notices(box: Box) -> Reading | None:
    nearest = box.above[-_ROWS_ON_BOX:]
    if any(map(_SURVEY.match, nearest + box.below)):
        return Reading("dialog", "a survey is waiting for an answer")
    if any(map(_SUBAGENT_ASKS.match, nearest + box.below)):
        return Reading("dialog", "a subagent is waiting for an answer")
    if spinner := next(filter(_SPINNER.match, reversed(box.above)), None):
        if spinner[1:].lstrip().startswith("Compacting conversation"):
            return Reading("compacting", "compacting the conversation")
        return Reading("busy", "working")
    if _LIMIT.match(warning := _last_warning(box)):
        wait = re.search(r"Resets in (\d[\dhms]{1,12})", warning)
        return Reading("limited", "usage limit reached" + (f", with {wait[1]} to wait" if wait else ""))
    return None


def _last_warning(box: Box) -> str:
    """The warning that the last turn ended on, unwrapped; empty if the agent has done anything since."""
    marked = [index for index, line in enumerate(box.above) if line.startswith(("⚠", "●", "○", "▸"))]
    text = " ".join(" ".join(box.above[marked[-1] :]).split()) if marked else ""
    return text if text.startswith("⚠") else ""


def compaction_error(screen: Screen) -> str | None:
    box = _find_box(screen)
    if box is None or box.above[:1] != ["> /compact"]:
        return None
    if any(line.split()[:2] == ["⎿", "Interrupted"] for line in box.above):
        return "the compaction was interrupted"
    return _last_warning(box).removeprefix("⚠").strip() or None


def _read_input(box: Box) -> Reading:
    if not box.below:
        return Reading("unknown", "there is no footer under the input box")
    *panel, footer = box.below
    draft = "" if _is_hint(box, footer) else "\n".join(row.text[2:].rstrip() for row in box.rows)
    has_task_panel = bool(panel) and not panel[-1].strip("─")
    has_tasks = has_task_panel or bool(_BACKGROUND_WORK.search(footer))
    if panel and not has_task_panel:
        if _selects_only(panel, draft):
            return Reading("draft", "a command is in the input box", input_text=None if has_tasks else draft)
        if _asks(box.below):
            return Reading("dialog", "a menu is open")
        return Reading("unknown", "something unrecognised is under the input box")
    if panel and panel[0].startswith(">"):
        return Reading("dialog", "a background task is selected")
    if "(initializing" in footer:
        return Reading("busy", "starting up")
    if _BUSY_FOOTER.match(footer):
        return Reading("busy", "working")
    if draft:
        # Words at the footer's left mean some other mode, or an exit that is armed.
        submits = footer.startswith("   ") and not has_tasks
        return Reading("draft", "there is a draft in the input box", input_text=draft if submits else None)
    if not _IDLE_FOOTER.match(footer):
        return Reading("unknown", "the footer is not the idle one")
    if has_tasks:
        return Reading("idle", "background work is running")
    return Reading("idle", "waiting for a prompt", safe_to_type=True, input_text="")


def _is_hint(box: Box, footer: str) -> bool:
    """Whether the box holds only the CLI's own hint. Any draft takes the idle footer away."""
    row = box.rows[0]
    if len(box.rows) > 1 or not _IDLE_FOOTER.match(footer):
        return False
    styles = {
        row.style_at(index) for index, character in enumerate(row.text) if index > 1 and character != " "
    }
    if all(style.dim or style.foreground == "8" for style in styles):
        return True
    # Another theme has another grey, and NO_COLOR has none.
    could_be_grey = row.style_at(0) == Style() or all(style.foreground for style in styles)
    return could_be_grey and bool(_MODE_HINT.match(row.text[2:].rstrip()))


def _selects_only(popup: list[str], draft: str) -> bool:
    """Whether this is the command popup with the typed command selected, so that Enter runs just that."""
    selected = [line[2:].partition(" ")[0] for line in popup if line.startswith("> ")]
    return (
        draft.startswith("/") and selected == [draft] and any("enter Select" in line for line in popup[-2:])
    )
