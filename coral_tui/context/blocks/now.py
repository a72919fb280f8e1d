"""The time, the open task, and how to look up anything else."""

import time

from coral_tui import tokens
from coral_tui.context.layout import line, quoted, stamp
from coral_tui.context.material import Material

_RECALL = (
    "For anything earlier, or the rest of a message that ends in […], run"
    " `coral-agent history search WORDS`. Read a file before you edit it."
)
_BOARD = "`coral-agent board read` shows your team's new messages."
_NEXT = "If a message follows, answer that. If none does, carry on with the last request unless it is done."


def write(material: Material, budget_tokens: int) -> str:
    facts = [f"It is {stamp(material.now)} {time.localtime(material.now).tm_zone}."]
    if material.cwd:
        facts.append(f'You work in "{line(material.cwd, 60)}".')
    if material.on_board:
        facts.append(f'On your team you are "{line(material.name, 20)}". {_BOARD}')
    text = "\n".join([" ".join(facts), _RECALL, _NEXT])
    task = material.task and quoted(
        "Your open task", material.task, budget_tokens - tokens.estimate(text) - 1
    )
    return f"{task}\n{text}" if task else text
