"""Tells the user's words from ours, which reach a transcript as prompts too."""

import re

from coral_tui.context.material import NOTE, SELF, USER, Message
from coral_tui.reset import texts

_RULES = re.compile(re.escape(texts.with_rules("RULES", "").rstrip()).replace("RULES", ".*?"), re.DOTALL)
_NOTE_OPENING = texts.note_text("").partition("\n")[0]
_HOUSEKEEPING = re.compile(r"/(?:compact|clear|new|model|exit|quit|resume)(?:\s|$)")
# How Claude Code records a long paste, and a skill that the user ran.
_PASTE_TAG = re.compile(r"</?pasted_content(?: [^<>]*)?>")
_SKILL = re.compile(r"<command-name>(.*?)</command-name>(?:\s*<command-args>(.*)</command-args>)?", re.DOTALL)


def attributed(message: Message) -> Message | None:
    """None for what nobody said, and for our own words. A notice comes with no speaker."""
    text = message.text
    if message.speaker == SELF:
        note = texts.note_in(text)
        return Message(message.time, NOTE, note) if note else message
    if message.speaker != USER:
        skill = _SKILL.search(text) if text.startswith("<command-message>") else None
        return Message(message.time, USER, f"{skill[1]} {skill[2] or ''}".strip()) if skill else None
    text = _PASTE_TAG.sub("", text).strip()
    if rules := _RULES.match(text):
        text = text[rules.end() :].strip()
    if text.startswith(_NOTE_OPENING) and (note := texts.note_in(text)):
        return Message(message.time, NOTE, note)
    if not text or _HOUSEKEEPING.match(text) or " ".join(text.split()) in (texts.NUDGE, texts.NOTE_REQUEST):
        return None
    return Message(
        message.time, USER, text.removeprefix(f"{texts.OPENING}\n").removesuffix(f"\n{texts.CLOSING}")
    )
