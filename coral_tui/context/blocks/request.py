"""The user's last request, whole whatever the budget."""

import re

from coral_tui.context.layout import fenced, safe, stamp, time_of
from coral_tui.context.material import USER, Material, Message

_LABEL = "The user's last request, at "


def write(material: Material, budget_tokens: int) -> str:
    if not (request := material.request):
        return ""
    return fenced(f"{_LABEL}{stamp(request.time)}", safe(request.text))


def read(label: str, text: str) -> Message | None:
    found = re.fullmatch(f"{_LABEL}(.+)", label)
    return Message(time_of(found[1]), USER, text) if found else None
