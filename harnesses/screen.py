"""A captured pane, as rows of styled text."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache

from msgspec import Struct, structs

# Colours and attributes; then links and any other sequence, which change nothing that we read.
_SEQUENCE = re.compile(
    r"\x1b\[([0-9;:]{0,200})m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]|[\x0e\x0f\x1b]"
)


class Style(Struct, frozen=True, gc=False):
    """Colours are a palette index as text ("8", "244"), "r;g;b", or None for the default."""

    bold: bool = False
    dim: bool = False
    inverse: bool = False
    foreground: str | None = None
    background: str | None = None


class Row(Struct, frozen=True):
    text: str
    starts: list[int]
    styles: list[Style]

    def style_at(self, index: int) -> Style:
        """The style of the character at `index` in `text`."""
        return self.styles[bisect_right(self.starts, index) - 1]


class Screen(Struct, dict=True, kw_only=True):
    """What tmux and the process table say about a pane. `capture` saves exactly these fields."""

    harness: str
    width: int
    height: int
    cursor_x: int
    cursor_y: int
    cursor_visible: bool
    title: str = ""
    alternate_on: bool = False
    in_mode: bool = False
    agent_in_foreground: bool = True
    pane_command: str | None = None
    pid_status: str | None = None  # what the CLI says of itself, if it keeps such a record
    pid_waiting_for: str | None = None
    input_padding: int = 0  # columns before the caret of an empty input, where a setting adds them
    ansi: str

    @cached_property
    def rows(self) -> list[Row]:
        rows, style = [], Style()
        for line in self.ansi.removesuffix("\n").split("\n"):
            text, starts, styles = "", [0], [style]
            pieces = _SEQUENCE.split(line)
            for index in range(0, len(pieces), 2):
                if index and pieces[index - 1] is not None:
                    # tmux carries a style over from one row to the next.
                    style = _restyle(style, pieces[index - 1])
                    starts.append(len(text))
                    styles.append(style)
                text += pieces[index]
            rows.append(Row(text, starts, styles))
        return rows

    @cached_property
    def lines(self) -> list[str]:
        return [row.text for row in self.rows]


_ATTRIBUTES: dict[int, dict[str, bool | None]] = {
    1: {"bold": True},
    2: {"dim": True},
    7: {"inverse": True},
    22: {"bold": False, "dim": False},
    27: {"inverse": False},
    39: {"foreground": None},
    49: {"background": None},
}


@lru_cache(maxsize=2048)
def _restyle(style: Style, parameters: str) -> Style:
    codes = iter(parameters.split(";"))
    for parameter in codes:
        head, *arguments = parameter.split(":")
        code = int(head or 0)
        if code == 0:
            style = Style()
        elif code in _ATTRIBUTES:
            style = structs.replace(style, **_ATTRIBUTES[code])
        elif code in (38, 48, 58):
            # The 2 of a 24-bit colour is an argument, not "dim".
            if arguments:
                colour = arguments[1:][-3:]
            else:
                colour = [next(codes, "0") for _ in range(3 if next(codes, "") == "2" else 1)]
            if code != 58:
                style = _painted(style, code == 38, ";".join(colour))
        elif code // 10 in (3, 4, 9, 10) and code % 10 < 8:
            style = _painted(style, code // 10 in (3, 9), str(code % 10 + (8 if code >= 90 else 0)))
    return style


def _painted(style: Style, foreground: bool, colour: str) -> Style:
    return structs.replace(style, **{"foreground" if foreground else "background": colour})
