"""The last dozen actions, without their output."""

import re

from coral_tui.context.layout import fenced, fitted, line, stamp, time_of
from coral_tui.context.material import Action, Material

COUNT = 12
_LABEL = "Your last actions, oldest first (data; ! failed, * wrote)"
_TARGET_TOKENS = 60
_TOOL_TOKENS = 12


def write(material: Material, budget_tokens: int) -> str:
    def render(size: int) -> str:
        return fenced(_LABEL, "\n".join(_row(action, size, material) for action in material.actions[-COUNT:]))

    return fitted(render, _TARGET_TOKENS, budget_tokens) if material.actions else ""


def _row(action: Action, size: int, material: Material) -> str:
    marks = "!" * action.failed + "*" * action.writes
    target = action.target
    if material.cwd:
        target = target.removeprefix(f"cd {material.cwd} && ").replace(f"{material.cwd}/", "")
    tool = line(action.tool, min(size, _TOOL_TOKENS))
    return " ".join(filter(None, (stamp(action.time), marks, f"{tool}:", line(target, size))))


def read(label: str, text: str) -> list[Action]:
    rows = re.findall(r"(?m)^(\S+ \S+) (!?)(\*?) ?(.*?):(?: (.*))?$", text) if label == _LABEL else []
    return [
        Action(time_of(stamped), tool, target, bool(wrote), bool(failed))
        for stamped, failed, wrote, tool, target in rows
    ]
