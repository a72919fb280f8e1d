"""The newest messages that the agent saw or sent."""

import re

from coral_tui import tokens
from coral_tui.context.layout import clipped, fenced, stamp, time_of
from coral_tui.context.material import NOTE, RECENT_SECONDS, SELF, USER, USER_ON_BOARD, Material, Message

COUNT = 25
_HEADING = "## Latest messages, oldest first"
REQUEST_BELOW = "(The user's last request, given in full below.)"
_PEOPLE = (USER, USER_ON_BOARD)
_POINTER_TOKENS = 35
_RECENT_TOKENS = 250
_LAST_WORD_TOKENS = 900


def write(material: Material, budget_tokens: int) -> str:
    messages = distinct(material.messages)[-COUNT:]
    room = budget_tokens - tokens.estimate(_HEADING)
    entries: dict[Message, str] = {}

    def offer(message: Message, size: int) -> None:
        nonlocal room
        held = tokens.estimate(entries[message]) + 1 if message in entries else 0
        entry = _entry(message, min(size, max(_POINTER_TOKENS, room + held - _POINTER_TOKENS)), material)
        if (growth := tokens.estimate(entry) + 1 - held) <= room:
            entries[message], room = entry, room - growth

    # The next prompt most often answers the last reply, so that has the first claim.
    last_words = {message.speaker: message for message in messages if message.speaker in (SELF, NOTE)}
    for message in last_words.values():
        offer(message, _LAST_WORD_TOKENS)
    others = [message for message in reversed(messages) if message not in entries]
    for message in others:
        offer(message, _POINTER_TOKENS)
    for message in sorted(others, key=lambda message: message.speaker not in _PEOPLE):
        if message.speaker in _PEOPLE or material.now - message.time <= RECENT_SECONDS:
            offer(message, _RECENT_TOKENS)
    shown = [entries[message] for message in messages if message in entries]
    return "\n".join([_HEADING, *shown]) if shown else ""


def distinct(messages: list[Message]) -> list[Message]:
    """Each at its last place."""
    newest = {(message.speaker, *message.text.split()): place for place, message in enumerate(messages)}
    return [messages[place] for place in sorted(newest.values())]


def _entry(message: Message, size: int, material: Material) -> str:
    text = REQUEST_BELOW if message == material.request else clipped(message.text, size)
    return fenced(f"{message.speaker}, {stamp(message.time)}", text)


def read(label: str, text: str) -> Message | None:
    found = re.fullmatch(rf"({USER}|{SELF}|{NOTE}), ([-\d :]+)", label)
    return Message(time_of(found[2]), found[1], text) if found else None
