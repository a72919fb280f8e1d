"""Where the composer is on a Codex screen, and so which rows are chat and which are footer."""

import re

from msgspec import Struct

from harnesses.screen import Row, Screen

MARGIN = 2
_PROMPTS = ("›", "»", "!")
_MAX_FOOTER_ROWS = 4
_BANNER = re.compile(r"[│ ] >_ \S.*\(v\d")
_LOGO = re.compile(r"[\s\u2800-\u28ff]*")


class Composer(Struct, frozen=True):
    above: list[Row]
    rows: list[Row]
    footer: list[Row]  # without blank rows
    focused: bool

    @property
    def is_clipped(self) -> bool:
        """A dim arrow at the right edge points to text that is out of sight."""
        ends = ((row, len(row.text.rstrip()) - 1) for row in self.rows if row.text.strip())
        return any(row.text[end] in "↑↓↕" and row.style_at(end).dim for row, end in ends)

    @property
    def text(self) -> str:
        return "\n".join(row.text[MARGIN:].rstrip() for row in self.rows)


def find_composer(screen: Screen) -> Composer | None:
    """The lowest prompt that has an edge above and below it: a rule, or the blank edge of a shaded band."""
    rows = screen.rows
    top = next((y for y in range(len(rows) - 1, 0, -1) if rows[y].text[:1] not in ("", " ", "─")), None)
    if top is None or not _is_prompt(rows[top]):
        return None
    edge = rows[top - 1].text.strip()
    if edge.startswith("──"):
        ends = (y for y in range(top + 1, len(rows)) if rows[y].text.startswith("─"))
        bottom = next(ends, None)
    elif not edge:
        bottom = _band_end(rows, top)
    else:
        return None
    if bottom is None:
        return None
    footer = [row for row in rows[bottom + 1 :] if row.text.strip()]
    if len(footer) > _MAX_FOOTER_ROWS:
        return None
    focused = screen.cursor_visible and top <= screen.cursor_y < bottom and screen.cursor_x >= MARGIN
    return Composer(rows[: top - 1], rows[top:bottom], footer, focused)


def _is_prompt(row: Row) -> bool:
    """Past messages have a dim prompt, and a menu's selected row is inverted."""
    style = row.style_at(0)
    return row.text[0] in _PROMPTS and row.text[1:2] in ("", " ") and not (style.dim or style.inverse)


def _band_end(rows: list[Row], top: int) -> int | None:
    shade = rows[top].style_at(0).background
    if shade is None:  # no rules and no shade: only a blank row parts it from the footer
        last = max(y for y, row in enumerate(rows) if row.text.strip())
        return next((y for y in range(last, top, -1) if not rows[y].text.strip()), None)
    end = next((y for y in range(top + 1, len(rows)) if rows[y].style_at(0).background != shade), len(rows))
    return end - 1 if end - 1 > top and not rows[end - 1].text.strip() else None


class Chat(Struct, frozen=True):
    lines: list[str]
    has_banner: bool  # so these rows reach back to the thread's start
    prompts: list[str]  # the first row of each of the user's messages
    is_blank: bool


def find_chat(screen: Screen) -> Chat:
    """The current thread's rows. Inline, an earlier thread's may remain above its banner."""
    composer = find_composer(screen)
    rows = composer.above if composer else screen.rows
    banner = max((y for y, row in enumerate(rows) if _is_banner(row)), default=None)
    rows = [row for row in rows[banner:] if not _LOGO.fullmatch(row.text)]
    prompts = [row.text[MARGIN:] for row in rows if is_user_message(row)]
    is_blank = not prompts if banner is not None else bool(composer) and not rows
    return Chat([row.text for row in rows], banner is not None, prompts, is_blank)


def is_user_message(row: Row) -> bool:
    return row.text.startswith("›") and row.style_at(0).dim


def _is_banner(row: Row) -> bool:
    """A reply may quote the banner's words, but not its dim version."""
    banner = _BANNER.match(row.text)
    return bool(banner and row.style_at(banner.end() - 1).dim)
