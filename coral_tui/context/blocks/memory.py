"""The head of the agent's MEMORY.md."""

from coral_tui.context.layout import CUT, quoted
from coral_tui.context.material import Material


def write(material: Material, budget_tokens: int) -> str:
    if not (memory := material.memory):
        return ""
    text = memory.text if memory.is_whole else memory.text + CUT
    return quoted(f'Your memory file "{material.short(memory.path)}"', text, budget_tokens)
