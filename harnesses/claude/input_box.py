"""Finds the input box on a screen: a rule, a pointer with a no-break space, the text, and another rule."""

from msgspec import Struct

from harnesses.screen import Row, Screen

_TEXT_COLUMN = 2
# Past prompts, menus and the agents view follow their pointer with an ordinary space.
_POINTERS = ("❯\xa0", ">\xa0", "!\xa0")


class InputBox(Struct):
    above: list[str]
    footer: list[str]
    text: str  # what has been typed, without any placeholder or suggestion
    has_caret: bool
    caret_at_start: bool  # of an input that is one row high
    is_shell_mode: bool
    is_greyed: bool  # the pointer fades while a turn runs
    has_colour: bool


def find_input_box(screen: Screen) -> InputBox | None:
    lines = screen.lines
    first = next((y for y in range(len(lines) - 1, 0, -1) if lines[y].startswith(_POINTERS)), None)
    # The top rule can hold the session's name.
    if first is None or not lines[first - 1].rstrip().endswith("─"):
        return None
    end = next((y for y in range(first + 1, len(lines)) if lines[y][:_TEXT_COLUMN].strip()), None)
    if end is None or lines[end].rstrip() != "─" * screen.width:
        return None
    pointer = screen.rows[first].style_at(0)
    return InputBox(
        above=lines[: first - 1],
        footer=[line.strip() for line in lines[end + 1 :] if line.strip()],
        text="\n".join(map(_typed_text, screen.rows[first:end])),
        has_caret=first <= screen.cursor_y < end,
        caret_at_start=end == first + 1 and screen.cursor_x == _TEXT_COLUMN,
        is_shell_mode=lines[first].startswith("!"),
        is_greyed=pointer.dim or pointer.foreground is not None,
        has_colour=screen.rows[end].style_at(0).foreground is not None,
    )


def _typed_text(row: Row) -> str:
    """Suggested text is dim, except for its first character when the caret is drawn over it."""
    text = row.text.rstrip()
    kept = []
    for x in range(_TEXT_COLUMN, len(text)):
        style = row.style_at(x)
        if not style.dim and not (style.inverse and x + 1 < len(text) and row.style_at(x + 1).dim):
            kept.append(text[x])
    return "".join(kept).rstrip()
