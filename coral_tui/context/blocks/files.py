"""The files that the agent touched in the last two hours, as they are on disk now."""

from coral_tui import tokens
from coral_tui.context.layout import CUT, quoted
from coral_tui.context.material import Material

COUNT = 5


def write(material: Material, budget_tokens: int) -> str:
    excerpts = material.excerpts[:COUNT]
    entries = {}
    # The short ones go first, and leave what they do not need to the others.
    for place, excerpt in enumerate(sorted(excerpts, key=lambda excerpt: len(excerpt.text))):
        start = f", from line {excerpt.first_line}" if excerpt.first_line > 1 else ""
        label = f'File "{material.short(excerpt.path)}" as it is now{start} (data)'
        text = excerpt.text if excerpt.is_whole else excerpt.text + CUT
        entries[excerpt] = quoted(label, text, budget_tokens // (len(excerpts) - place) - 1)
        budget_tokens -= tokens.estimate(entries[excerpt]) + 1
    return "\n".join(filter(None, map(entries.get, excerpts)))
