"""An agent's context over time, with its limit and its resets marked."""

from collections.abc import Sequence
from itertools import groupby

from textual.content import Content

from coral_tui import wording
from coral_tui.supervisor.fleet import AgentView, ContextPoint
from coral_tui.tui.cells import size_style
from coral_tui.tui.themes import FAINT, MUTED

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_LABEL_WIDTH = 7
_LEAST_SPAN_SECONDS = 30
_RESET = "$text-accent"

Cell = tuple[str, str]


def column_sizes(
    points: Sequence[ContextPoint], reset_times: Sequence[float], start: float, end: float, width: int
) -> tuple[list[int], set[int]]:
    """The size at the end of each slice of time, and the slices with a reset.

    A size holds until the next one; after a reset nothing is drawn until the new size is known.
    """

    def column(time: float) -> int:
        return max(0, min(width - 1, int((time - start) / (end - start) * width)))

    resets = [(time, 0) for time in reset_times if time >= start]
    changes = sorted([*resets, *((point.time, point.tokens) for point in points)])
    latest = {column(time): tokens for time, tokens in changes}
    sizes = [0]
    for index in range(width):
        sizes.append(latest.get(index, sizes[-1]))
    return sizes[1:], {column(time) for time, _ in resets}


def draw_chart(agent: AgentView, now: float, width: int, height: int) -> Content:
    columns, rows = width - _LABEL_WIDTH, height - 1
    if not agent.timeline:
        return Content.styled("The chart starts with the agent's first request.", MUTED)
    if columns < 16 or rows < 2:
        return Content()
    start = min(agent.timeline[0].time, now - _LEAST_SPAN_SECONDS)
    sizes, resets = column_sizes(agent.timeline, agent.reset_times, start, now, columns)

    # The scale puts the limit in the middle of a row, which is where its dashes are drawn.
    limit = max(1, agent.limit_tokens)
    limit_row = max(0, min(rows - 1, int(rows * limit / max(limit, *sizes) - 0.5)))
    row_tokens = max(limit / (limit_row + 0.5), max(sizes) / rows)

    def cell(row: int, index: int) -> Cell:
        if index in resets and row == rows - 1:
            return "▼", _RESET
        eighths = round(8 * (sizes[index] / row_tokens - row))
        if row == 0 and sizes[index]:
            eighths = max(1, eighths)
        if eighths > 0:
            return _EIGHTHS[min(8, eighths)], f"{size_style(sizes[index], limit)} 80%"
        if index in resets:
            return "┊", _RESET
        return ("╌", "$text-primary 70%") if row == limit_row else (" ", "")

    def label(row: int) -> Cell:
        if row == limit_row:
            return f"{wording.tokens(limit):>6}", "$text-primary"
        return f"{wording.tokens(max(sizes)) if row == rows - 1 else '':>6}", MUTED

    lines = [
        _merged([label(row), ("│", FAINT), *(cell(row, index) for index in range(columns))])
        for row in reversed(range(rows))
    ]
    age = f"{wording.duration(now - start)} ago"
    legend = f"▼ {wording.counted(sum(time >= start for time in agent.reset_times), 'reset')}" * bool(resets)
    axis = Content.assemble(
        " " * _LABEL_WIDTH, (age, MUTED), (legend.center(columns - len(age) - 3), _RESET), ("now", MUTED)
    )
    return Content("\n").join([*lines, axis])


def _merged(cells: list[Cell]) -> Content:
    runs = groupby(cells, key=lambda cell: cell[1])
    return Content.assemble(*(("".join(text for text, _ in run), style) for style, run in runs))
