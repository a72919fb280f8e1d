"""`/clear` ends background terminals, and takes the model and reasoning level from the config file."""

import re

from harnesses.codex.composer import find_chat, find_composer
from harnesses.contract import Setting, is_one_word
from harnesses.events import Described
from harnesses.matching import letters
from harnesses.screen import Screen

_TERMINALS = re.compile(r" *(\d+) background term")
_STATUS_ROWS = 3


def running_terminals(screen: Screen) -> str | None:
    """A script that prints only its command's output leaves no sign in the rollout that it still runs."""
    for line in find_chat(screen).lines[-_STATUS_ROWS:]:
        if found := _TERMINALS.match(line):
            return f"{found[1]} background terminal{'s' * (found[1] != '1')}, which /ps in its pane lists"
    return None


def restoring_lines(facts: Described) -> dict[Setting, str]:
    """One command sets both, for this session only."""
    if not is_one_word(facts.model):
        return {}
    reasoning = f" --reasoning={facts.thinking_level}" if is_one_word(facts.thinking_level) else ""
    return {"model": f"/model {facts.model}{reasoning}"}


def shows_model(screen: Screen, facts: Described) -> bool:
    """By the footer, which spells the name its own way, or by the command's answer."""
    answer = f"• Model changed to {facts.model} {facts.thinking_level or ''}"
    if any(line.startswith(answer) for line in find_chat(screen).lines):
        return True
    composer = find_composer(screen)
    wanted = letters(f"{facts.model} {facts.thinking_level or 'default'}")
    items = (item for row in (composer.footer if composer else ()) for item in row.text.split(" · "))
    return any(letters(item).startswith(wanted) for item in items)
