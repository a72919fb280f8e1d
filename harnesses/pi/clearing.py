"""What `/new` does: it takes a moment, and goes back to the default model and thinking level."""

import re
from itertools import groupby

from harnesses.contract import Setting, is_one_word
from harnesses.events import Described
from harnesses.pi.layout import find_layout
from harnesses.screen import Screen

_BANNER = "✓ New session"
_FOOTER_MODEL = re.compile(
    r"  (?:\((?P<provider>\S+)\) )?(?P<model>\S+)(?: • (?:thinking )?(?P<level>\w+))?(?: → .*)?$"
)


def shows_new_session(screen: Screen) -> bool:
    """An earlier banner has a prompt and a reply below it. A new one has at most an extension's widget."""
    blocks = [list(rows) for filled, rows in groupby(_chat(screen), key=bool) if filled]
    return any(row.startswith(_BANNER) for block in blocks[-2:] for row in block)


def restoring_lines(facts: Described) -> dict[Setting, str]:
    lines: dict[Setting, str] = {}
    if facts.provider and facts.model and is_one_word(model := f"{facts.provider}/{facts.model}"):
        lines["model"] = f"/model {model}"
    if is_one_word(facts.thinking_level):
        lines["thinking level"] = f"/thinking {facts.thinking_level}"
    return lines


def shows_setting(screen: Screen, setting: Setting, facts: Described) -> bool:
    """By the footer, or, where a narrow pane cuts that short, by the command's own answer."""
    layout, chat = find_layout(screen), _chat(screen)
    footer = _FOOTER_MODEL.search(screen.lines[layout.footer.row + 1].rstrip()) if layout else None
    if setting == "model":
        return f"Model: {facts.model}" in chat or bool(
            footer and footer["model"] == facts.model and footer["provider"] in (None, facts.provider)
        )
    # A model that cannot think has no level in the footer.
    return f"Thinking level: {facts.thinking_level}" in chat or bool(
        footer and (footer["level"] or "off") == facts.thinking_level
    )


def _chat(screen: Screen) -> list[str]:
    layout = find_layout(screen)
    return [line.strip(" │┃") for line in screen.lines[: layout.top]] if layout else []
