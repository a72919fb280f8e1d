"""Which columns the agent table has at a given width."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from coral_tui.supervisor.fleet import AgentView
from coral_tui.tui import cells, marks
from coral_tui.tui.text import line
from coral_tui.tui.themes import MUTED

_ROOMY_WIDTH = 110
_REASON_WIDTH = 42  # optional columns appear only while the reason keeps this much
_OPTIONAL = ("Team", "Harness", "$/hour", "Model")  # most useful first


class Column(NamedTuple):
    title: str
    width: int
    cell: Callable[[AgentView, float], Content]
    right_aligned: bool = False

    def fit(self, content: Content) -> Content:
        content = content.truncate(self.width, ellipsis=True)
        spare = self.width - content.cell_length
        return content.pad_left(spare) if self.right_aligned else content.pad_right(spare)


def column_gap(width: int) -> int:
    return 2 if width >= _ROOMY_WIDTH else 1


def choose_columns(agents: Sequence[AgentView], width: int, now: float) -> list[Column]:
    roomy, gap = width >= _ROOMY_WIDTH, column_gap(width)
    names = _widest((a.name + " sim" * a.simulated for a in agents), 5, 24 if roomy else 14)
    gauge = 23 if roomy else 13
    columns = [
        Column("State", 12 if roomy else 9, lambda a, _: cells.state(a, short=not roomy)),
        Column("Agent", names, lambda a, _: cells.name(a, names)),
        Column(
            "Team", _widest((a.team for a in agents), 4, 14), lambda a, _: line(a.team, cells.team_style(a))
        ),
        Column("Harness", _widest((a.harness for a in agents), 7, 12), lambda a, _: line(a.harness, MUTED)),
        Column(
            "Model", _widest((a.model or "" for a in agents), 5, 22), lambda a, _: line(a.model or "–", MUTED)
        ),
        Column("Context", gauge, lambda a, _: cells.context(a, gauge)),
        Column("Cache", 5, cells.cache, right_aligned=True),
        Column("Cost", 9 if roomy else 8, lambda a, _: cells.cost(a), right_aligned=True),
        Column("$/hour", 7, lambda a, _: cells.hourly_cost(a), right_aligned=True),
    ]
    if signs := _widest((marks.signs(a, now).plain for a in agents), 0, 12):
        columns.insert(2, Column("", signs, marks.signs))
    spare = width - sum(column.width + gap for column in columns)
    for title in reversed(_OPTIONAL):
        if spare < _REASON_WIDTH:
            dropped = next(column for column in columns if column.title == title)
            columns.remove(dropped)
            spare += dropped.width + gap
    return [*columns, Column("What's next", max(1, spare), lambda a, _: cells.reason(a))]


def _widest(texts: Iterable[str], least: int, most: int) -> int:
    return min(most, max([least, *map(cell_len, texts)]))
