"""Our own words to an agent, and the one normalisation that keeps anyone else's words plain text."""

import re

from coral_tui.wording import printable

NUDGE = "You have unread messages on your team's board. Run `coral-agent board read` to read them."

NOTHING_ASKED = "There is no new request yet. Say in one line that you are ready, and wait."

NOTE_START, NOTE_END = "<handoff-note>", "</handoff-note>"
NOTE_REQUEST = (
    "Your context is about to be cleared. Reply with a handoff note that lets you carry on without it: the "
    "goal, the last request, what is done, decisions and their reasons, the files that matter, and the next "
    "step. Leave out the team's rules, which you will be given again, and jobs that have ended or were "
    f"deleted. Use no tools. Put {NOTE_START} alone on the line before the note and {NOTE_END} alone on the "
    "line after it. If you cannot or should not write one, say why without those lines; nothing is cleared."
)
_SHORTEST_NOTE_CHARACTERS = 20

OPENING, CLOSING = "Message:", "(End of message.)"
# At the start, these make a shell line, a command, a memory or a cloud task. The words quit Claude Code.
_ACTIVE_START = re.compile(r"\A[\s\ufeff]*(?:[!/#&?]|(?:exit|quit|:w?q!?)\Z)", re.IGNORECASE)
# As the last word, these open a completion list, which takes the Enter.
_COMPLETED_WORD = re.compile(r"\\?@|\$(?!\d)")
_MENTION = re.compile(r"(?<![A-Za-z0-9/\\])@(?=\S)")
# A pasted line that ends in an image's path is replaced by the image.
_IMAGE_PATH = re.compile(r"(?<!\S)\S+\.(?:png|jpe?g|gif|webp)['\"]?(?= *$| +/)", re.IGNORECASE | re.MULTILINE)


def plain(text: str) -> str:
    """`text` in a form that every harness submits as a prompt, and that runs and attaches nothing."""
    text = printable(re.sub("\r\n?|[\u2028\u2029]", "\n", text)).replace("\t", "    ").strip()
    text = _IMAGE_PATH.sub(r"`\g<0>`", _MENTION.sub(r"\\@", text))
    if text.endswith("\\") or any(map(_COMPLETED_WORD.match, text.rsplit(maxsplit=1)[-1:])):
        text = f"{text}\n{CLOSING}"
    return f"{OPENING}\n{text}" if _ACTIVE_START.match(text) else text


def note_in(reply: str) -> str | None:
    """The note that a reply marks as one, unless it is cut short or says next to nothing."""
    lines = reply.split("\n")
    starts, ends = (
        [n for n, line in enumerate(lines) if line.strip() == tag] for tag in (NOTE_START, NOTE_END)
    )
    note = "\n".join(lines[starts[0] + 1 : ends[-1]]).strip() if starts and ends else ""
    return note if len(note) >= _SHORTEST_NOTE_CHARACTERS else None


def with_rules(rules: str, text: str) -> str:
    if not rules.strip():
        return text
    return f"Follow your team's rules:\n\n<team-rules>\n{rules.strip()}\n</team-rules>\n\n{text}"


def note_text(note: str) -> str:
    return (
        "Your context was cleared. You wrote this note beforehand:\n\n"
        f"{NOTE_START}\n{note}\n{NOTE_END}\n\n"
        "Carry on from its next step; if it has none, say so briefly and wait. "
        "Recall anything else with `coral-agent history search WORDS`."
    )


def task_text(task_id: int | str, task: str) -> str:
    return (
        f"Task {task_id} on your team's board is now yours:\n\n{task}\n\n"
        f"When it is finished, run `coral-agent task done {task_id}`."
    )
