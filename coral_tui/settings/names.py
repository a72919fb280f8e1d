"""The names that a person may give an agent."""

import re

from coral_tui.errors import UsageError
from coral_tui.settings.schema import shortened

MAX_NAME_CHARACTERS = 40
_RESERVED = ("all", "person", "orchestrator")


def check_agent_name(text: str) -> str:
    """The name in `text`, if `@name` would reach it on the board."""
    name = text.strip().removeprefix("@")
    if not name:
        raise UsageError("An agent's name cannot be empty.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise UsageError(f"An agent's name can have at most {MAX_NAME_CHARACTERS} characters.")
    # A dot or dash at the end of a mention reads as the sentence's own, and one at the start as an option.
    if not re.fullmatch(r"\w([\w.-]*\w)?", name):
        raise UsageError(
            f'"{shortened(name)}" cannot be mentioned. Use letters, digits and _, with - or . between them.'
        )
    if name.casefold() in _RESERVED:
        raise UsageError(f"@{name.casefold()} already has a meaning on the board. Choose another name.")
    return name
