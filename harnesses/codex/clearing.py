"""`/clear` takes the model and reasoning level from the config file, which another pane may have changed."""

from harnesses.codex.composer import find_chat, find_composer
from harnesses.contract import Setting, is_one_word
from harnesses.events import Described
from harnesses.matching import letters
from harnesses.screen import Screen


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
