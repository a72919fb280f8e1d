"""Outside text as Textual content: never markup, never a control sequence."""

import re

from rich.text import Text
from textual.content import Content

from coral_tui.tui.actions import key_for
from coral_tui.tui.themes import KEY, MUTED
from coral_tui.wording import one_line, printable

_STYLE_SEQUENCE = re.compile(r"(\x1b\[[0-9;:]{0,64}m)")


def line(text: str, style: str = "") -> Content:
    return Content.styled(one_line(text), style)


def paragraphs(text: str, style: str = "") -> Content:
    return Content.styled(printable(text).expandtabs(4), style)


def dotted(*parts: Content | None) -> Content:
    return Content.styled(" · ", MUTED).join(part for part in parts if part)


def hint(action_id: str, outcome: str) -> Content:
    return keys_hint(key_for(action_id), outcome)


def keys_hint(keys: str, outcome: str) -> Content:
    return Content.assemble((keys, KEY), (f" {outcome}", MUTED))


def terminal_lines(ansi: str) -> list[Text]:
    """A captured pane with its colours and no other sequence, down to its last line in use."""
    pieces = _STYLE_SEQUENCE.split(ansi)
    pieces[::2] = map(printable, pieces[::2])
    lines = list(Text.from_ansi("".join(pieces)).split("\n"))
    while lines and not lines[-1].plain.strip():
        lines.pop()
    return lines
